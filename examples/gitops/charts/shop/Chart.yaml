apiVersion: v2
name: shop
description: An API whose database is migrated before it starts
version: 1.0.0
appVersion: "2.4.0"
