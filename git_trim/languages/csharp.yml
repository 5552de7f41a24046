extends: common
---
id: breakpoint
rule: {kind: invocation_expression, regex: '^(System\.)?(Diagnostics\.)?Debugger\.(Break|Launch)\(\)$'}
---
id: print
rule: {kind: invocation_expression, regex: '^(System\.)?Console\.(Error\.)?Write(Line)?\('}
---
id: log
rule: {kind: invocation_expression, regex: '^(_?[lL]ogger\.Log(Trace|Debug|Information)|(System\.Diagnostics\.)?Debug\.(WriteLine|Log))\('}
---
id: text
rule:
  any: [{kind: string_literal_content}, {kind: string_content}]
---
id: effect
rule:
  any:
    - {kind: invocation_expression, not: {has: {field: function, regex: '^nameof$|\.(ToString|GetType|Join)$'}}}
    - kind: object_creation_expression
    - kind: assignment_expression
    - kind: await_expression
    - {any: [{kind: postfix_unary_expression}, {kind: prefix_unary_expression}], regex: '\+\+|--'}
---
id: block
rule: {kind: if_statement}
---
id: entry-point
rule:
  any: [{kind: global_statement}, {kind: method_declaration, has: {field: name, regex: '^Main$'}}]
---
id: script
rule: {matches: entry-point}
