extends: common
---
id: breakpoint
rule: {kind: call_expression, regex: '^(__debugbreak|DebugBreak|__builtin_debugtrap)\(\)$|^raise\(SIGTRAP\)$'}
---
id: print
rule:
  kind: call_expression
  regex: '^(std::)?((printf|puts|dump_stack)\s*\(|fprintf\s*\(\s*std(err|out)\b|fputs\s*\((?s:.*)\bstd(err|out)\s*\)$)'
---
id: log
rule:
  kind: call_expression
  regex: '^(pr_(debug|info)\(|printk\(\s*(KERN_(DEBUG|INFO)\b|"))'
---
id: companion
rule: {kind: call_expression, regex: '^fflush\(std(err|out)\)$'}
---
id: text
rule: {kind: string_content}
---
id: effect
rule:
  any:
    - kind: call_expression
      not: {has: {field: function, regex: '^(strlen|strcmp|strerror|getpid|abs)$|(\.|->)(size|length|empty|c_str)$'}}
    - kind: assignment_expression
    - kind: update_expression
---
id: block
rule: {kind: if_statement}
---
id: entry-point
rule: {kind: function_declarator, has: {field: declarator, regex: '^main$'}}
---
id: script
rule: {matches: entry-point}
---
# A type of any other name may have a constructor, or may be a macro.
id: variable
rule:
  kind: declaration
  all:
    - has: {field: type, any: [{kind: primitive_type}, {kind: sized_type_specifier}]}
    - has:
        field: declarator
        any:
          - {kind: identifier, pattern: $NAME}
          - {kind: init_declarator, has: {field: declarator, kind: identifier, pattern: $NAME}}
  not:
    any:
      - matches: acts
      - has: {regex: '^(,|volatile|extern|__attribute.*|\[\[.*)$'}
      - has: {stopBy: end, kind: ERROR}
---
id: local-definition
ignores: ['*.h']  # It may be C++, whose classes then pass for functions.
rule:
  matches: variable
  inside: {kind: compound_statement}
---
id: private-definition
ignores: ['*.h', '*.hh', '*.hpp', '*.hxx']
rule:
  inside: {kind: translation_unit}
  any:
    - {matches: variable, regex: '^static\b'}
    - kind: function_definition
      regex: '^static\b'
      has:
        field: declarator
        stopBy: end
        kind: function_declarator
        has: {field: declarator, kind: identifier, pattern: $NAME}
      not: {has: {any: [{kind: attribute_specifier}, {kind: ERROR}]}}
    # Before an #include, a macro may be there to set up the header.
    - kind: preproc_def
      all:
        - has: {field: name, pattern: $NAME, regex: '^[A-Z]'}
        - has: {field: value, kind: preproc_arg}
      not:
        precedes:
          stopBy: end
          any: [{kind: preproc_include}, {kind: preproc_ifdef, has: {stopBy: end, kind: preproc_include}}, {kind: preproc_if, has: {stopBy: end, kind: preproc_include}}]
---
id: harmless-definition
rule:
  any:
    - kind: function_definition
    # A header's own macros may read a switch or a tag.
    - {kind: preproc_def, has: {field: value, regex: '^(0x\w+|[2-9]|\d\d+)[UL]*\s*$'}}
    - kind: declaration
      not:
        has:
          kind: init_declarator
          # A name in capitals is a macro, which may read a device's register.
          has: {field: value, not: {any: [{kind: identifier, regex: '^[a-z]'}, {kind: number_literal}, {kind: char_literal}]}}
---
id: upkeep
rule:
  any:
    - {kind: update_expression, has: {field: argument, kind: identifier, pattern: $NAME}}
    - {kind: cast_expression, regex: '^\(void\)', has: {field: value, kind: identifier, pattern: $NAME}}
---
# A macro can use a variable that is not passed to it.
id: looks-up-locals
rule:
  any:
    - {kind: call_expression, has: {field: function, regex: '^[A-Z][A-Z\d_]+$'}}
    - {kind: expression_statement, regex: '^\w+;?$'}
    - {kind: ERROR, inside: {kind: compound_statement, stopBy: end}}
    - {kind: preproc_include}
---
id: looks-up-names
rule: {kind: preproc_arg, regex: '##'}
---
id: named-import
ignores: ['*.h', '*.hh', '*.hpp', '*.hxx']
rule:
  kind: preproc_include
  has: {field: path, kind: system_lib_string}
  inside: {kind: translation_unit}
---
id: harmless-import
rule: {kind: preproc_include}
---
id: disabled-code
rule:
  kind: preproc_if
  has: {field: condition, regex: '^0$'}
  not: {has: {field: alternative, pattern: $_ANY}}
---
id: plain-statement
rule:
  any:
    - kind: expression_statement
      has: {kind: assignment_expression, has: {field: left, kind: identifier}, not: {regex: 'NULL$'}}
    - {kind: declaration, matches: variable}
    - {kind: return_statement, has: {kind: binary_expression}}
    - kind: if_statement
      has: {field: consequence, any: [{kind: compound_statement}, {matches: plain-statement}]}
---
id: return
rule: {kind: return_statement}
---
id: refusal
rule: {kind: call_expression, regex: '^(assert|abort|exit|BUG\w*)\('}
---
id: result
rule: {kind: return_statement, not: {regex: '(?i)^return\s*(-?\d|none|nil|null|true|false)?;?$'}}
