extends: common
---
id: breakpoint
rule: {kind: call_expression, regex: '^((android\.os\.)?Debug\.waitForDebugger\(\)|js\("debugger;?"\))$'}
---
id: print
rule: {kind: call_expression, regex: '^((System\.(out|err)\.)?print(ln)?|Thread\.dumpStack)\('}
---
id: log
rule: {kind: call_expression, regex: '^(Log\.[vdi]|log(ger)?\.(trace|debug|info))\('}
---
id: text
rule: {kind: string_content}
---
id: effect
rule:
  any:
    - {kind: call_expression, not: {regex: '\.(toString|joinToString|isEmpty)\(\)$'}}
    - kind: assignment
    - {any: [{kind: postfix_expression}, {kind: prefix_expression}], regex: '\+\+|--'}
---
id: block
rule: {kind: if_expression}
---
id: entry-point
rule: {kind: function_declaration, regex: '^fun main\('}
---
id: script
rule: {matches: entry-point}
