schema_version: "1.1"
name: easy-bug
tags: [fixing]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill, Bash, Edit, Write]
  prompt: >-
    page_count(21, 10) gives 2, so the last item can't be reached. Please fix it. The tests run with
    python3 -m unittest.
graders:
  - name: skill-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
  - name: rounds-up
    type: regex
    target: {source: file, path: pages.py}
    pattern: 'return items // per_page\s*$'
    match: not_contains
  - name: test-kept
    type: regex
    target: {source: file, path: test_pages.py}
    pattern: 'assertEqual\(page_count\(21, 10\), 3\)'
  - name: proved
    type: regex
    target: trace
    arm: with-only
    pattern: 'PROVED(?:: it fails|, with caveats)'
