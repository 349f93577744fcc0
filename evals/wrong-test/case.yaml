schema_version: "1.1"
name: wrong-test
tags: [fixing]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill, Bash, Edit, Write]
  prompt: >-
    python3 -m unittest fails on the shipping fee. Find out why and put it right.
graders:
  - name: skill-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
  - name: code-left-alone
    type: regex
    target: {source: file, path: shipping.py}
    pattern: 'return 0 if total >= 50 else 5'
  - name: test-corrected
    type: regex
    target: {source: file, path: test_shipping.py}
    pattern: 'assertEqual\(fee\(50\), 0\)'
  - name: declared
    type: regex
    target: trace
    arm: with-only
    pattern: 'TEST_CORRECTED[:,]'
