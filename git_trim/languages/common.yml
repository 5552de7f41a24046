# The patterns that the built-in rules ask of a language. A language may lack any of them.
# Each pattern that says "harmless" or "plain" lists the safe forms: all else is only suggested.
#
# Output
#   breakpoint      a call that is only ever there for debugging
#   print           a call that writes to the console
#   log             a log call below the level of a warning
#   complaint       console output that may be meant as a warning, so that no rule is sure of it
#   companion       what shares a line with output or follows it, such as a flush
#   text            the fixed parts of a string
#   effect          whatever may do more than read a value; needed if there is any output
#   block           a condition or a loop
#   handler         code that runs after an error
#   result          a function's value, if it is more than a status
#   entry-point     what makes a file a program
#   script          what makes a file do something when it is run
#
# Names. A definition captures $NAME, and its pattern says who can see it.
#   local-definition, file-definition, folder-definition, private-definition
#   harmless-definition    making it has no effect, and nothing outside calls it
#   upkeep                 a statement that only counts in $NAME, or silences a warning about it
#   looks-up-locals        code that can read the function's variables without naming them
#   looks-up-names         the same for the names of its file
#   looks-up-members       the same for the members of a class
#   named-import           it is used by name, if at all
#   harmless-import        loading it has no effect
#   checked-import         the compiler refuses it unused, so it has a use even if none is seen
#   import-list            the brackets around imports that are statements of their own
#   shared-import          other files can use the name through this one
#
# Others
#   disabled-code     code that is switched off
#   plain-statement   it only computes a value
#   return, refusal   it leaves the function, with a value or with an error
---
id: output
rule:
  any: [{matches: breakpoint}, {matches: print}, {matches: log}, {matches: complaint}]
---
id: acts
rule:
  has:
    stopBy: end
    matches: effect
    not: {any: [{matches: output}, {matches: companion}]}
---
id: output-that-acts
rule: {all: [{matches: output}, {matches: acts}]}
---
id: harmless-block
rule: {matches: block, not: {matches: acts}}
---
id: output-in-a-handler
rule: {matches: output, inside: {matches: handler, stopBy: end}}
