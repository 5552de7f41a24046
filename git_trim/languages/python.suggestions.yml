# Patterns for the rules in rules/suggestions, whose package says what each id stands for.
id: called-from-outside
rule:
  any:
    - kind: decorated_definition
      has:
        kind: decorator
        not:
          regex: ^@(\w+\.)*(property|setter|(static|class|abstract)method|dataclass|\w*cache\w*|\w*contextmanager|overload|final|total_ordering|fixture(\(\))?$)(\b|$)
    - any: [{kind: function_definition}, {kind: class_definition}]
      has:
        field: name
        regex: ^(__\w+__$|main$|_?[tT]est|\w+Tests?(Case)?$|pytest_|(set|tear)_?([uU]p|[dD]own)|(visit|do|on)_|anyio_backend$|event_loop|Meta$|Config$|Migration$|Command$)
    - kind: assignment
      has: {field: left, regex: '^(__\w+__|pytest\w+|collect_ignore\w*|model_config|urlpatterns|app)$'}
---
id: subclass
rule:
  kind: class_definition
  has:
    field: superclasses
    not: {regex: '^\((object|ABC|abc\.ABC|Protocol|Generic\[.*\])?\)$'}
---
id: list-of-names
rule:
  any:
    - kind: import_statement
    - kind: import_from_statement
    - kind: expression_statement
      regex: ^__all__\b
---
id: test-case
rule:
  kind: function_definition
  has: {field: name, regex: ^test}
---
id: swallowing-try
rule:
  kind: try_statement
  has:
    kind: except_clause
    regex: ^except\s*(:|(Base)?Exception\b)
    has:
      kind: block
      not:
        has:
          not:
            any:
              - kind: pass_statement
              - kind: continue_statement
              - kind: comment
              - {kind: expression_statement, has: {matches: log}}
              - {kind: return_statement, regex: '^return( (None|False|True|""|\[\]|\{\}))?$'}
              - regex: ^\W*$
---
id: method
rule:
  any: [{kind: function_definition}, {kind: assignment}]
  inside: {kind: class_definition, stopBy: end}
---
id: guard
rule:
  kind: if_statement
  not: {has: {field: alternative, regex: .}}
  has:
    field: consequence
    has:
      any: [{kind: return_statement}, {kind: raise_statement}, {kind: continue_statement}]
---
id: existence-check
rule:
  kind: assert_statement
  regex: ^assert (\w+ is not None|(hasattr|callable|issubclass)\([\w\s,."']+\))(,|$)
---
id: needless-guard
rule:
  kind: if_statement
  any:
    - pattern: "if not $ITEMS: return $EMPTY"
      regex: return (""|'')$
      precedes: {pattern: "return $SEPARATOR.join($ITEMS)"}
    - pattern: "if not $ITEMS: return []"
      precedes: {pattern: "return [$VALUE for $ITEM in $ITEMS]"}
