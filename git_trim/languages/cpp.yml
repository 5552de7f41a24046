extends: c
---
id: print
rule:
  any:
    - kind: call_expression
      regex: '^(std::)?((printf|puts)\s*\(|fprintf\s*\(\s*std(err|out)\b)'
    - kind: binary_expression
      regex: '^(std::)?c(out|err)\s*<<'
      inside: {kind: expression_statement}
---
id: refusal
rule:
  any: [{kind: throw_statement}, {kind: call_expression, regex: '^(assert|abort|exit)\('}]
---
id: handler
rule: {kind: catch_clause}
