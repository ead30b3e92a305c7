fullnameOverride: ""
