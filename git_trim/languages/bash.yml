extends: common
---
id: script
rule: {kind: command, inside: {kind: program}}
---
id: echo
rule: {kind: command, regex: '^echo '}
---
id: print
rule:
  any:
    - {matches: echo, not: {inside: {kind: redirected_statement}}}
    - {kind: redirected_statement, regex: '^[^>]*>&2$', has: {matches: echo}}
---
id: text
rule: {kind: string_content}
---
id: effect
rule: {kind: command_substitution}
