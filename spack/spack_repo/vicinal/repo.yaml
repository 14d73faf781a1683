repo:
  namespace: vicinal
  api: v2.0
