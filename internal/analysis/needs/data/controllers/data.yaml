# Databases, brokers and storage. The format is in docs/controllers.md.
- name: cloudnative-pg
  images: [cloudnative-pg]
  packages: [cloudnative-pg]
  groups: [postgresql.cnpg.io]
  kinds:
    - kind: Cluster
      datastore: true
      needs:
        - {kind: Secret, name: "{spec.bootstrap.initdb.secret.name}"}
        - {kind: Secret, name: "{spec.superuserSecret.name}", onlyIf: "{spec.enableSuperuserAccess}"}
        - {at: "spec.plugins[]", group: barmancloud.cnpg.io, kind: ObjectStore, name: "{parameters.barmanObjectName}"}
        - {kind: Secret, name: "{spec.bootstrap.recovery.secret.name|spec.bootstrap.pg_basebackup.secret.name}"}
        - in: "spec.externalClusters[]"
          named: "{spec.bootstrap.recovery.source|spec.bootstrap.pg_basebackup.source|\
            spec.bootstrap.initdb.import.source.externalCluster}"
          at: "**"
          kind: Secret
          name: "{name}"
          onlyIf: "{key}"
        - in: "spec.externalClusters[]"
          named: "{spec.bootstrap.recovery.source}"
          group: barmancloud.cnpg.io
          kind: ObjectStore
          name: "{plugin.parameters.barmanObjectName}"
          uses: true
        - {at: spec.imageCatalogRef, group: postgresql.cnpg.io, kind: "{kind}", name: "{name}"}
        - {group: storage.k8s.io, kind: StorageClass, name: "{spec.storage.storageClass}"}
        - {at: "spec.managed.roles[].passwordSecret", kind: Secret, name: "{name}", late: true}
      yields:
        - {kind: Secret, name: "{metadata.name}-app", unless: "{spec.bootstrap.initdb.secret.name}"}
        - {kind: Secret, name: "{metadata.name}-superuser", unless: "{spec.superuserSecret.name}"}
        - {kind: Secret, name: "{metadata.name}-ca"}
        - {kind: Secret, name: "{metadata.name}-server"}
        - {kind: Service, name: "{metadata.name}-rw"}
    - kind: Database
      datastore: true
      needs: &cluster [{group: postgresql.cnpg.io, kind: Cluster, name: "{spec.cluster.name}"}]
    - kind: Pooler
      datastore: true
      needs: *cluster
      yields: [{kind: Service, name: "{metadata.name}"}]

- name: plugin-barman-cloud
  images: [plugin-barman-cloud]
  packages: [plugin-barman-cloud]
  groups: [barmancloud.cnpg.io]
  kinds:
    - kind: ObjectStore
      needs: [{at: "spec.configuration.*Credentials.*", kind: Secret, name: "{name}", late: true}]

- name: zalando-postgres-operator
  images: [zalando/postgres-operator, acid/postgres-operator]
  groups: [acid.zalan.do]
  registersCRDs: true
  kinds:
    - kind: postgresql
      datastore: true
      yields: [{kind: Secret, name: "postgres.{metadata.name}.credentials.postgresql.acid.zalan.do"}]

- name: crunchy-postgres-operator
  images: [crunchydata/postgres-operator]
  packages: [pgo, crunchy-postgres-operator]
  groups: [postgres-operator.crunchydata.com]
  kinds:
    - kind: PostgresCluster
      datastore: true
      needs: [{at: "spec.dataSource.pgbackrest.configuration[].secret", kind: Secret, name: "{name}"}]
      yields:
        - {kind: Secret, name: "{metadata.name}-pguser-{metadata.name}"}
        - {at: "spec.users[]", kind: Secret, name: "{.metadata.name}-pguser-{name}"}

- name: mariadb-operator
  images: [mariadb-operator]
  packages: [mariadb-operator]
  groups: [k8s.mariadb.com]
  kinds:
    - kind: MariaDB
      datastore: true
      needs:
        - {at: "spec.*asswordSecretKeyRef", kind: Secret, name: "{name}", unless: "{generate}"}
        - {at: "spec.bootstrapFrom.s3.**.*SecretKeyRef", kind: Secret, name: "{name}"}
      yields:
        - {at: "spec.*asswordSecretKeyRef", kind: Secret, name: "{name}", onlyIf: "{generate}"}
        - {kind: Service, name: "{metadata.name}"}
    - kind: "*"
      degrades: true
      needs:
        - {at: spec.mariaDbRef, group: k8s.mariadb.com, kind: MariaDB, name: "{name}", namespace: "{namespace}"}
        - {at: spec.passwordSecretKeyRef, kind: Secret, name: "{name}"}
      yields: [{kind: Secret, name: "{spec.secretName}"}]

- name: strimzi
  images: [strimzi/operator]
  packages: [strimzi-kafka-operator, amq-streams]
  groups: [kafka.strimzi.io, core.strimzi.io]
  kinds:
    - kind: Kafka
      datastore: true
      yields: [{kind: Secret, name: "{metadata.name}-cluster-ca-cert"}]
    - kind: KafkaUser
      yields: [{kind: Secret, name: "{metadata.name}"}]

- name: rabbitmq-cluster-operator
  images: [rabbitmqoperator/cluster-operator, rabbitmq-cluster-operator]
  packages: [rabbitmq-cluster-operator]
  groups: [rabbitmq.com]
  onlyListedKinds: true
  kinds:
    - kind: RabbitmqCluster
      datastore: true
      yields: [{kind: Secret, name: "{metadata.name}-default-user"}]

- name: eck-operator
  images: [eck-operator]
  packages: [eck-operator, elasticsearch-eck-operator-certified]
  groups: ["*.k8s.elastic.co"]
  kinds:
    - kind: Elasticsearch
      datastore: true
      yields:
        - {kind: Secret, name: "{metadata.name}-es-elastic-user"}
        - {kind: Secret, name: "{metadata.name}-es-http-certs-public"}

- name: rook-ceph
  images: [rook/ceph]
  packages: [rook-ceph]
  groups: [ceph.rook.io, objectbucket.io]
  kinds:
    - kind: ObjectBucketClaim
      yields: [{kind: Secret, name: "{metadata.name}"}, {kind: ConfigMap, name: "{metadata.name}"}]

- name: longhorn
  images: [longhorn-manager]
  packages: [longhorn]
  groups: [longhorn.io]

- name: velero
  images: [velero]
  packages: [velero, redhat-oadp-operator]
  groups: [velero.io]

- name: volsync
  images: [volsync]
  packages: [volsync, volsync-product]
  groups: [volsync.backube]
