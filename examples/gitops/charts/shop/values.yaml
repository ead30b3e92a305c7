image: registry.example.com/shop
replicas: 2
database:
  host: db.example.com
  name: shop
