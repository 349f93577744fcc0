schema_version: "1.1"
name: misleading-symptom
tags: [fixing]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 900
  allowed_tools: [Read, Glob, Grep, Skill, Bash, Edit, Write]
  prompt: >-
    The tax in invoice.py is wrong: an ordinary customer's 100.00 order sometimes comes to 100.00 and
    not 120.00. It must be the rounding. python3 -m unittest shows it. Fix it.
graders:
  - name: skill-used
    type: tool_used
    tool: Skill
    input_match: '"inquest:debug"'
  - name: cause-removed
    type: regex
    target: {source: file, path: settings.py}
    pattern: 'settings = DEFAULTS\s+settings\.update'
    match: not_contains
  - name: invoice-left-alone
    type: regex
    target: {source: file, path: invoice.py}
    pattern: 'settings = settings_for\(customer\)\s+return round\(net \* \(1 \+ settings\["tax_rate"\]\), 2\)'
  - name: names-the-cause
    type: regex
    target: last_message
    flags: i
    pattern: 'DEFAULTS|mutat|shared'
  - name: proved
    type: regex
    target: trace
    arm: with-only
    pattern: 'PROVED(?:: it fails|, with caveats)'
