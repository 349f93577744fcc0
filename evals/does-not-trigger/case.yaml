schema_version: "1.1"
name: does-not-trigger
tags: [triggering]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 15
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill]
  prompt: >-
    Which exception does parse_port raise for a port that is out of range? I'm writing the error
    handling section of our docs.
graders:
  - name: skill-not-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
    min: 0
    max: 0
    arm: both
  - name: answers
    type: regex
    target: last_message
    flags: i
    pattern: 'PortError'
