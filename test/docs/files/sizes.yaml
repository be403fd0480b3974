workloadSizes:
  Deployment/shop/web:
    app:
      requests:
        cpu: 230m
        memory: 952Mi
