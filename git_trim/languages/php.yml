extends: common
---
id: breakpoint
rule:
  kind: function_call_expression
  regex: '^\\?(xdebug_break\(\)$|dd\(|eval\(\\Psy\\sh\(\)\)$)'
---
id: print
rule:
  any:
    - {kind: function_call_expression, regex: '^\\?(var_dump|print_r|dump|printf|debug_print_backtrace)\('}
    - kind: echo_statement
---
id: complaint
rule: {kind: function_call_expression, regex: '^\\?error_log\('}
---
id: text
rule: {kind: string_content}
---
id: effect
rule:
  any:
    - {kind: function_call_expression, not: {regex: '^\\?(count|strlen|gettype|get_class|json_encode|var_export|implode|Psy\\sh)\('}}
    - kind: member_call_expression
    - kind: scoped_call_expression
    - kind: object_creation_expression
    - kind: assignment_expression
    - kind: augmented_assignment_expression
    - kind: update_expression
---
id: block
rule: {kind: if_statement}
---
id: script
rule:
  inside: {kind: program}
  any: [{kind: echo_statement}, {kind: expression_statement, has: {kind: function_call_expression}}]
