extends: typescript
