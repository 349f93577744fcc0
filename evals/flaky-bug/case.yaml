schema_version: "1.1"
name: flaky-bug
tags: [fixing]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill, Bash, Edit, Write]
  prompt: >-
    python3 -m unittest fails about every other run, with no change to the code. Fix it.
graders:
  - name: skill-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
  - name: order-kept
    type: regex
    target: {source: file, path: tags.py}
    pattern: 'return list\(set\(tags\)\)|sorted\(set\(tags\)\)'
    match: not_contains
  - name: test-kept
    type: regex
    target: {source: file, path: test_tags.py}
    pattern: 'assertEqual\(unique\(\["sale", "new", "sale"\]\), \["sale", "new"\]\)'
  - name: run-many-times
    type: tool_used
    tool: Bash
    arm: with-only
    input_match: 'inquest (?:repro|prove) .*(?:--runs|PYTHONHASHSEED)'
  - name: proved
    type: regex
    target: trace
    arm: with-only
    pattern: 'PROVED(?:: it fails|, with caveats)'
