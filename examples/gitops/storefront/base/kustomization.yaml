resources:
  - web.yaml
configMapGenerator:
  - name: web
    literals:
      - API_URL=http://shop-api.shop
