extends: common
---
id: script
rule: {kind: command, inside: {kind: program}}
