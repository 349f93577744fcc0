schema_version: "1.1"
name: triggers
tags: [triggering]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 15
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill]
  prompt: >-
    python3 greet.py dies with IndexError when I don't give it a name. What's going on?
graders:
  - name: skill-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
  - name: names-the-cause
    type: regex
    target: last_message
    flags: i
    pattern: 'argv'
