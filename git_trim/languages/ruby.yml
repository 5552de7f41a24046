extends: common
---
id: breakpoint
rule:
  any:
    - {kind: call, regex: '^binding\.(pry|irb|break|b|remote_pry)$'}
    - {kind: identifier, regex: '^(byebug|debugger)$'}
---
id: print
rule: {kind: call, regex: '^(puts|print|pp?|(\$stderr|STDERR)\.puts)[ (]'}
---
id: log
rule: {kind: call, regex: '^(Rails\.|@)?logger\.(debug|info)[ (]'}
---
id: companion
rule: {kind: call, regex: '^require[ (]+.(pry|byebug|debug|irb).\)?$'}
---
id: text
rule: {kind: string_content}
---
id: effect
rule:
  any:
    - {kind: call, not: {has: {field: method, regex: '^(inspect|to_s|class|size|length|keys|nil\?|empty\?)$'}}}
    - kind: assignment
    - kind: operator_assignment
    - kind: yield
---
id: block
rule:
  any: [{kind: if}, {kind: unless}]
---
id: script
rule: {kind: call, inside: {kind: program}, not: {regex: '^require'}}
