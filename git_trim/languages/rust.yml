extends: common
---
# At the end of a block, `dbg!(x)` with no semicolon is the block's value.
id: breakpoint
rule: {kind: macro_invocation, regex: '^dbg!', inside: {kind: expression_statement}}
---
id: print
rule: {kind: macro_invocation, regex: '^e?print(ln)?!'}
---
id: log
rule: {kind: macro_invocation, regex: '^((log|tracing)::)?(trace|debug|info)!'}
---
id: companion
rule: {kind: attribute_item, regex: '^#\[(cfg|allow)\('}
---
id: text
rule: {kind: string_content}
---
id: reader
rule:
  regex: '(^|\.)(len|is_empty|is_some|is_none|is_ok|is_err|clone|to_string|to_owned|as_str|as_bytes|as_ref|display|elapsed|contains|starts_with|ends_with)$'
---
id: effect
rule:
  any:
    - {kind: call_expression, not: {has: {field: function, matches: reader}}}
    - {kind: macro_invocation, not: {regex: '^(format|vec|matches)!'}}
    - kind: try_expression
    - kind: await_expression
    - kind: assignment_expression
    - kind: compound_assignment_expr
    # The arguments of a macro are not parsed: they are tokens.
    - {kind: token_tree, regex: '^\(', inside: {kind: token_tree}, follows: {kind: identifier, not: {matches: reader}}}
    - {regex: '^(\?|await|mut|[-+*/|&]=)$', inside: {kind: token_tree}}
---
id: block
rule: {kind: expression_statement, has: {any: [{kind: if_expression}, {kind: for_expression}, {kind: block}]}}
---
id: entry-point
rule: {kind: function_item, has: {field: name, regex: '^main$'}}
---
id: script
rule: {matches: entry-point}
---
id: local-definition
rule:
  kind: let_declaration
  has: {field: pattern, kind: identifier, pattern: $NAME}
  not: {matches: acts}
---
id: private-definition
rule:
  any: [{kind: function_item}, {kind: const_item}, {kind: static_item}, {kind: struct_item}, {kind: enum_item}, {kind: type_item}]
  has: {field: name, pattern: $NAME, not: {regex: '^(main|_)$'}}
  not:
    any:
      - regex: '^pub '
      - inside: {inside: {any: [{kind: trait_item}, {kind: foreign_mod_item}, {kind: impl_item, has: {field: trait, pattern: $_TRAIT}}]}}
      - follows:
          kind: attribute_item
          not: {regex: '^#\[(allow|derive|inline|must_use|doc)\b'}
          stopBy: {not: {any: [{kind: attribute_item}, {kind: line_comment}]}}
---
id: literal
rule:
  any: [{kind: integer_literal}, {kind: float_literal}, {kind: string_literal}, {kind: boolean_literal}, {kind: char_literal}]
---
id: harmless-definition
rule:
  any:
    # Naming a value moves it, which changes when it is dropped.
    - kind: let_declaration
      has: {field: value, any: [{matches: literal}, {kind: reference_expression, regex: '^&\w+$'}]}
      not: {has: {field: type, kind: reference_type}}
    - kind: const_item
      has: {field: value, matches: literal}
    # A function may be there only to be compiled, as a check of its types.
    - kind: function_item
      has: {field: name, not: {regex: '^_|assert|check|ensure'}}
      not: {has: {field: body, regex: '^\{\}$'}}
  not:
    any:
      - has: {kind: function_modifiers, regex: extern}
      - inside: {inside: {kind: impl_item, follows: {kind: attribute_item}}}  # A macro reads the block.
      - follows:  # Its author knows that it is unused.
          kind: attribute_item
          regex: 'dead_code|unused'
          stopBy: {not: {any: [{kind: attribute_item}, {kind: line_comment}]}}
---
id: upkeep
rule:
  kind: let_declaration
  regex: '^let _ = \w+;$'
  has: {field: value, pattern: $NAME}
---
id: looks-up-members
rule: {matches: looks-up-names}
---
id: looks-up-names
rule: {kind: macro_invocation, regex: '^(\w+::)?(paste|concat_idents|include)!'}
---
# A trait acts without being named. These are the standard names that are known to be no traits.
id: named-import
rule:
  kind: use_declaration
  regex: '^use (std|core|alloc)::((collections|rc|sync|cell|time|path|fs|thread|env|mem|pin|ffi)\b[^*]*|io::(\{?\s*(Buf(Reader|Writer)|Cursor|Error|ErrorKind|SeekFrom|Std(in|out|err))\s*,?\s*\}?)+|cmp::(Ordering|Reverse|min|max)|borrow::Cow|process::(Command|Stdio|exit)|fmt|io);$'
---
id: harmless-import
rule: {matches: named-import}
---
id: shared-import
metadata: {through: [super]}  # How a module names its parent.
rule: {kind: use_declaration}
---
id: plain-statement
rule:
  any:
    - kind: let_declaration
      has: {field: pattern, kind: identifier, not: {regex: '^_'}}
      not: {has: {stopBy: end, any: [{kind: try_expression}, {kind: return_expression}]}}
    - kind: expression_statement
      has:
        any:
          - kind: if_expression
          - any: [{kind: assignment_expression}, {kind: compound_assignment_expr}]
            has: {field: left, kind: identifier}
    - kind: binary_expression
---
id: return
rule: {kind: return_expression}
---
id: refusal
rule:
  any:
    - {kind: macro_invocation, regex: '^(assert\w*|panic|bail|ensure)!'}
    - {kind: call_expression, regex: '^Err\('}
---
id: result
rule: {kind: function_item, has: {field: return_type, pattern: $_TYPE}}
---
id: handler
rule: {any: [{kind: match_arm}, {kind: if_expression}], regex: '^(if let )?Err\('}
