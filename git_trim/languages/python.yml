extends: common
---
id: breakpoint
rule:
  kind: call
  has: {field: function, regex: '^(breakpoint|(i?pdb|pudb|web_pdb|remote_pdb)\.set_trace|debugpy\.breakpoint|__import__\(.i?pdb.\)\.set_trace)$'}
---
id: print
rule:
  kind: call
  has: {field: function, regex: '^(print|ic|(pprint\.)?pp(rint)?|_?sys\.std(err|out)\.write|traceback\.print_stack)$'}
  not:
    has:
      field: arguments
      has: {kind: keyword_argument, regex: '^file\b', not: {regex: '\.(__)?std(err|out)(__)?$'}}
---
id: log
rule:
  kind: call
  has: {field: function, regex: '(?i)^((self|cls)\.)?_?log(ger|ging)?\.(trace|debug|info)$'}
---
id: companion
rule:
  any:
    - {kind: import_statement, regex: '^import (sys|pprint|traceback|i?pdb|pudb)( as \w+)?$'}
    - {kind: call, regex: '^_?sys\.std(err|out)\.flush\(\)$'}
---
id: text
rule: {kind: string_content}
---
id: effect
rule:
  any:
    - kind: call
      not:
        has:
          field: function
          regex: '^(len|repr|str|type|id|dir|vars|locals|int|float|bool|abs|round|min|max|hex|list|dict|sorted|range|enumerate|zip|isinstance|hasattr|getattr|json\.dumps|time\.(time|monotonic|perf_counter)|os\.get(pid|cwd))$|\.(get|keys|values|items|format|join|strip|lower|upper|startswith|endswith)$'
    - kind: await
    - kind: yield
    - kind: named_expression
    - kind: assignment
    - kind: augmented_assignment
---
id: block
rule:
  any: [{kind: if_statement}, {kind: else_clause}, {kind: for_statement}]
---
id: main-guard
rule:
  kind: if_statement
  has: {field: condition, regex: '^__name__\b'}
---
id: entry-point
rule:
  any:
    - matches: main-guard
    - {kind: call, has: {field: function, regex: '^input$|(^|\.)(getpass|parse_args)$'}}
    - {kind: attribute, regex: '^(sys\.argv|(click|typer|app)\.command)$'}
---
id: script
rule:
  inside: {kind: module}
  any:
    - matches: main-guard
    - {kind: expression_statement, has: {kind: call}}
    - kind: assert_statement
    - kind: with_statement
    - kind: for_statement
    - {kind: try_statement, has: {stopBy: end, kind: call}}
    - {kind: function_definition, has: {field: name, regex: '^test'}}
    - {kind: class_definition, has: {field: name, regex: '^Test|Tests?$'}}
---
id: plain-value
rule:
  any:
    - kind: identifier
    - kind: integer
    - kind: float
    - kind: 'true'
    - kind: 'false'
    - kind: none
    - any: [{kind: string}, {kind: list}, {kind: tuple}, {kind: set}, {kind: dictionary}, {kind: unary_operator}]
      not: {has: {stopBy: end, kind: identifier}}
---
id: variable
rule:
  kind: assignment
  inside: {kind: expression_statement}
  all:
    - has: {field: left, kind: identifier, pattern: $NAME, not: {regex: '^(_|__.*__)$'}}
    - has: {field: right, pattern: $_VALUE}
  not: {matches: acts}
---
id: function
rule:
  kind: function_definition
  has: {field: name, pattern: $NAME, not: {regex: '_$|^_(asdict|replace|make)$'}}  # Libraries look for these.
  not: {inside: {kind: decorated_definition}}
---
id: in-a-function
rule:
  inside:
    kind: function_definition
    stopBy: {any: [{kind: function_definition}, {kind: class_definition}]}
---
id: local-definition
rule:
  all:
    - any: [{matches: variable}, {matches: function}]
    - matches: in-a-function
---
id: private-definition
rule:
  regex: '^((async )?def |class )?_'
  any:
    - all: [{matches: variable}, {inside: {inside: {kind: module}}}]
    - all: [{matches: function}, {inside: {kind: module}}]
    - all: [{matches: function}, {inside: {inside: {kind: class_definition}}}]
    - {kind: class_definition, has: {field: name, pattern: $NAME}, inside: {kind: module}}
---
id: harmless-definition
rule:
  any:
    - kind: assignment
      has: {field: right, matches: plain-value}
      not:
        any:
          - inside: {kind: try_statement, stopBy: end}  # It may probe for a name.
          - {regex: '^_', matches: in-a-function}  # Its author knows that it is unused.
          - all: [{has: {field: type, kind: type}}, {has: {field: right, kind: identifier}}]  # A check of its type.
    - kind: function_definition
      not: {has: {field: parameters, matches: acts}}
      any:
        - inside: {kind: module}
        - matches: in-a-function
        - has: {field: name, regex: '^__'}
        # With no base class, a method overrides nothing, unless its class is mixed into another.
        - inside:
            inside:
              kind: class_definition
              not:
                any:
                  - has: {field: superclasses, kind: argument_list}
                  - has: {field: name, regex: 'Mix[iI]n'}
                  - inside: {kind: decorated_definition}
---
id: upkeep
rule:
  kind: augmented_assignment
  all:
    - has: {field: left, kind: identifier, pattern: $NAME}
    - has: {field: right, kind: integer}
---
id: looks-up-locals
rule:
  any:
    - {kind: call, has: {field: function, regex: '^(locals|vars|eval|exec)$'}}
    - {kind: identifier, regex: '^(_getframe|currentframe|f_locals)$'}
---
id: looks-up-names
metadata:  # How another file does so, with the module's name for the braces.
  from-outside: ['getattr({},', 'getmembers({},', 'getmembers({})', 'vars({})', 'dir({})', '{}.__dict__']
rule:
  any:
    - {kind: call, has: {field: function, regex: '^(globals|eval|exec)$'}}
    - {kind: call, regex: '^(vars|locals|dir)\(\)$', not: {matches: in-a-function}}
    - {kind: attribute, regex: '^sys\.modules$'}
---
id: looks-up-members
rule:
  kind: call
  any:
    - has: {field: function, regex: '^(vars|dir|eval|exec|(inspect\.)?getmembers)$'}
    - all:
        - has: {field: function, regex: '^getattr$'}
        - not: {has: {field: arguments, has: {nthChild: 2, matches: plain-value, kind: string}}}
---
id: named-import
ignores: ['*.pyi']
rule:
  any: [{kind: import_statement}, {kind: import_from_statement}]
  not:
    any:
      - inside: {kind: try_statement, stopBy: end}  # It probes for the module.
      - inside: {inside: {kind: class_definition}}
      - has:  # `import x as x` is how a module exports a name.
          kind: aliased_import
          all:
            - has: {field: alias, pattern: $SAME}
            - has: {field: name, has: {pattern: $SAME}}
---
id: harmless-import
rule:
  any: [{kind: import_statement}, {kind: import_from_statement}]
  not:
    has:
      any:
        - {kind: relative_import}
        - all:
            - any: [{kind: dotted_name}, {kind: aliased_import}]
            - any: [{inside: {kind: import_statement}}, {nthChild: 1}]
          not:
            regex: '^(abc|argparse|array|ast|asyncio|base64|bisect|calendar|collections(\.abc)?|contextlib|copy|csv|dataclasses|datetime|decimal|difflib|enum|errno|fnmatch|fractions|functools|gc|glob|hashlib|heapq|inspect|io|itertools|json|logging|math|numbers|operator|os(\.path)?|pathlib|pdb|pickle|platform|pprint|pytest|queue|random|re|shlex|shutil|signal|socket|statistics|string|struct|subprocess|sys|tempfile|textwrap|threading|time|traceback|types|typing|unicodedata|unittest(\.mock)?|uuid|warnings|weakref)( as \w+)?$'
---
id: shared-import
rule:
  any: [{kind: import_statement}, {kind: import_from_statement}]
  not: {matches: in-a-function}
---
id: plain-statement
rule:
  any:
    - kind: expression_statement
      has:
        any: [{kind: assignment}, {kind: augmented_assignment}]
        has: {field: left, regex: '^[^\W_]\w*(, \w+)*$'}
    - {kind: return_statement, has: {kind: binary_operator}}
    - kind: if_statement
    - kind: elif_clause
    - kind: else_clause
    - kind: pass_statement
    - {kind: try_statement, not: {has: {kind: finally_clause}}}
---
id: return
rule: {kind: return_statement}
---
id: refusal
rule:
  any: [{kind: raise_statement}, {kind: assert_statement}]
---
id: result
rule: {kind: return_statement, not: {regex: '(?i)^return\s*(-?\d|none|nil|null|true|false)?;?$'}}
---
id: handler
rule: {kind: except_clause}
