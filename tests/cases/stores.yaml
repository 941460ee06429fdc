# DynamoDB and ElastiCache.
- id: table-with-unused-attribute
  rule: Every defined attribute is in a key.
  basis: report
  source: https://github.com/aws-samples/building-a-rule-engine-using-aws-lambda-dynamodb/issues/1
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: lang, AttributeType: S}]}
      fails: ValidationException
      mentions: does not exactly match
- id: index-on-undefined-attribute
  rule: An index's key is defined.
  basis: report
  source: https://github.com/agno-agi/agno/issues/4769
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}], GlobalSecondaryIndexes: [{IndexName: by-user, KeySchema: [{AttributeName: user_id, KeyType: HASH}], Projection: {ProjectionType: ALL}}]}
      fails: ValidationException
      mentions: user_id
- id: index-on-demand
  rule: An index of an on-demand table needs no capacity.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/dynamodb/table_test.go
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: user_id, AttributeType: S}], GlobalSecondaryIndexes: [{IndexName: by-user, KeySchema: [{AttributeName: user_id, KeyType: HASH}], Projection: {ProjectionType: ALL}}]}
      expect: {'TableDescription.GlobalSecondaryIndexes[0].ProvisionedThroughput.ReadCapacityUnits': 0}
- id: table-on-demand-with-capacity
  rule: An on-demand table has no provisioned capacity.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_CreateTable.html
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}], ProvisionedThroughput: {ReadCapacityUnits: 1, WriteCapacityUnits: 1}}
      fails: ValidationException
- id: table-provisioned-without-capacity
  rule: A provisioned table states its capacity.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_CreateTable.html
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PROVISIONED, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}]}
      fails: ValidationException
- id: local-index-without-range-key
  rule: A local index needs a table with a range key.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_CreateTable.html
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: day, AttributeType: S}], LocalSecondaryIndexes: [{IndexName: by-day, KeySchema: [{AttributeName: id, KeyType: HASH}, {AttributeName: day, KeyType: RANGE}], Projection: {ProjectionType: ALL}}]}
      fails: ValidationException
- id: local-index
  rule: A local index shares the hash key of its table.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/dynamodb/table_test.go
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}, {AttributeName: line, KeyType: RANGE}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}, {AttributeName: line, AttributeType: S}, {AttributeName: day, AttributeType: S}], LocalSecondaryIndexes: [{IndexName: by-day, KeySchema: [{AttributeName: id, KeyType: HASH}, {AttributeName: day, KeyType: RANGE}], Projection: {ProjectionType: ALL}}]}
      expect: {length(TableDescription.LocalSecondaryIndexes): 1}
- id: two-indexes-at-once
  rule: One update adds one index.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_UpdateTable.html
  given: [orders_table]
  steps:
    - call: dynamodb.UpdateTable
      with: {TableName: orders, AttributeDefinitions: [{AttributeName: a, AttributeType: S}, {AttributeName: b, AttributeType: S}], GlobalSecondaryIndexUpdates: [{Create: {IndexName: by-a, KeySchema: [{AttributeName: a, KeyType: HASH}], Projection: {ProjectionType: ALL}}}, {Create: {IndexName: by-b, KeySchema: [{AttributeName: b, KeyType: HASH}], Projection: {ProjectionType: ALL}}}]}
      fails: LimitExceededException
- id: table-becomes-provisioned
  rule: A table can change its billing mode.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/dynamodb/table_test.go
  given: [orders_table]
  steps:
    - call: dynamodb.UpdateTable
      with: {TableName: orders, BillingMode: PROVISIONED, ProvisionedThroughput: {ReadCapacityUnits: 1, WriteCapacityUnits: 1}}
      expect: {TableDescription.ProvisionedThroughput.WriteCapacityUnits: 1}
- id: table-name-taken
  rule: A table's name is taken once in a region.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_CreateTable.html
  given: [orders_table]
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}]}
      fails: ResourceInUseException
- id: table-with-stream
  rule: A table with a stream shows its ARN.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/dynamodb/table_test.go
  steps:
    - call: dynamodb.CreateTable
      with: {TableName: orders, BillingMode: PAY_PER_REQUEST, KeySchema: [{AttributeName: id, KeyType: HASH}], AttributeDefinitions: [{AttributeName: id, AttributeType: S}], StreamSpecification: {StreamEnabled: true, StreamViewType: KEYS_ONLY}}
      expect: {'contains(TableDescription.LatestStreamArn, `"table/orders/stream/"`)': true}
- id: state-lock-taken
  rule: A conditional put fails while the item is there.
  basis: docs
  source: https://docs.aws.amazon.com/amazondynamodb/latest/APIReference/API_PutItem.html
  given: [orders_table]
  steps:
    - call: dynamodb.PutItem
      with: {TableName: orders, Item: {id: {S: state}}, ConditionExpression: attribute_not_exists(id)}
    - call: dynamodb.PutItem
      with: {TableName: orders, Item: {id: {S: state}}, ConditionExpression: attribute_not_exists(id)}
      fails: ConditionalCheckFailedException
- id: item-in-absent-table
  rule: An item needs its table.
  basis: report
  source: https://github.com/aws-ia/terraform-aws-control_tower_account_factory/issues/109
  steps:
    - call: dynamodb.PutItem
      with: {TableName: orders, Item: {id: {S: state}}, ConditionExpression: attribute_not_exists(id)}
      fails: ResourceNotFoundException
- id: cache-defaults
  rule: A replication group has one node and no failover by default.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/replication_group_test.go
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small}
      expect: {ReplicationGroup.MemberClusters: [cache-001], ReplicationGroup.AutomaticFailover: disabled, ReplicationGroup.ClusterEnabled: false}
- id: cache-family-behind-default-version
  rule: A cache's parameter group is of its version's family.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/27748
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, Engine: redis, AutomaticFailoverEnabled: true, CacheParameterGroupName: default.redis6.x.cluster.on}
      fails: InvalidParameterCombination
      mentions: family redis7
- id: cache-single-shard-cluster
  rule: Cluster mode needs no replica.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/replication_group_test.go
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, EngineVersion: 6.x, AutomaticFailoverEnabled: true, CacheParameterGroupName: default.redis6.x.cluster.on, NumNodeGroups: 1, ReplicasPerNodeGroup: 0}
      expect: {ReplicationGroup.ClusterEnabled: true}
- id: cache-shards-without-failover
  rule: Cluster mode needs automatic failover.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, NumNodeGroups: 2, AutomaticFailoverEnabled: false}
      fails: [InvalidParameterValue, InvalidParameterCombination]
- id: cache-failover-loses-last-replica
  rule: Automatic failover needs a replica.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/24244
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, NumCacheClusters: 2, AutomaticFailoverEnabled: true}
    - call: elasticache.DecreaseReplicaCount
      with: {ReplicationGroupId: cache, NewReplicaCount: 0, ApplyImmediately: true}
      fails: InvalidParameterValue
      mentions: at least 1 replica
- id: cache-six-replicas
  rule: A shard has at most five replicas.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, ReplicasPerNodeGroup: 6}
      fails: InvalidParameterValue
- id: cache-token-without-tls
  rule: An AUTH token needs encryption in transit.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, AuthToken: a-long-enough-token-1234}
      fails: [InvalidParameterValue, InvalidParameterCombination]
- id: cache-token-with-tls
  rule: A cache with encryption in transit takes an AUTH token.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/replication_group_test.go
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, AuthToken: a-long-enough-token-1234, TransitEncryptionEnabled: true}
      expect: {ReplicationGroup.AuthTokenEnabled: true}
- id: cache-token-with-special-characters
  rule: An AUTH token has only some special characters.
  basis: report
  source: https://github.com/magenx/Magento-2-aws-cluster-terraform/issues/43
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, AuthToken: a-long-enough-token-1234%@, TransitEncryptionEnabled: true}
      fails: InvalidParameterValue
      mentions: Invalid AuthToken
- id: cache-users-without-tls
  rule: A user group needs encryption in transit.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/42966
  steps:
    - call: elasticache.CreateUserGroup
      with: {UserGroupId: users, Engine: redis, UserIds: [default]}
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, UserGroupIds: [users]}
      fails: InvalidParameterCombination
      mentions: encryption-in-transit
- id: cache-token-beside-users
  rule: A cache has a token or a user group.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/42372
  steps:
    - call: elasticache.CreateUserGroup
      with: {UserGroupId: users, Engine: redis, UserIds: [default]}
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, UserGroupIds: [users], TransitEncryptionEnabled: true}
    - call: elasticache.ModifyReplicationGroup
      with: {ReplicationGroupId: cache, AuthToken: a-long-enough-token-1234, ApplyImmediately: true}
      fails: InvalidParameterCombination
- id: cache-tiering-type-without-tiering
  rule: The r6gd types need data tiering.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.r6gd.xlarge}
      fails: [InvalidParameterValue, InvalidParameterCombination]
- id: cache-short-maintenance
  rule: A maintenance window lasts an hour or more.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, PreferredMaintenanceWindow: 'sun:03:00-sun:03:30'}
      fails: InvalidParameterValue
- id: cache-downgrade
  rule: A cache's version does not go down.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, EngineVersion: '7.1'}
    - call: elasticache.ModifyReplicationGroup
      with: {ReplicationGroupId: cache, EngineVersion: '6.2'}
      fails: [InvalidParameterValue, InvalidParameterCombination]
- id: cache-major-upgrade
  rule: A major upgrade brings the default parameter group of the new version.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/replication_group_test.go
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, EngineVersion: '6.2'}
    - call: elasticache.ModifyReplicationGroup
      with: {ReplicationGroupId: cache, EngineVersion: '7.0', ApplyImmediately: true}
    - call: elasticache.DescribeCacheClusters
      with: {CacheClusterId: cache-001}
      expect: {'CacheClusters[0].CacheParameterGroup.CacheParameterGroupName': default.redis7}
- id: valkey-encrypted-by-default
  rule: Valkey is encrypted at rest by default.
  basis: docs
  source: https://docs.aws.amazon.com/AmazonElastiCache/latest/APIReference/API_CreateReplicationGroup.html
  steps:
    - call: elasticache.CreateReplicationGroup
      with: {ReplicationGroupId: cache, ReplicationGroupDescription: cache, CacheNodeType: cache.t4g.small, Engine: valkey}
      expect: {ReplicationGroup.AtRestEncryptionEnabled: true}
- id: redis-cluster-with-tls
  rule: A single cluster of Redis has no encryption in transit.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/cluster_test.go
  steps:
    - call: elasticache.CreateCacheCluster
      with: {CacheClusterId: cache, Engine: redis, CacheNodeType: cache.t4g.small, NumCacheNodes: 1, TransitEncryptionEnabled: true}
      fails: InvalidParameterCombination
      mentions: not supported for engine REDIS
- id: old-memcached-with-tls
  rule: Memcached has encryption in transit from 1.6.12 on.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/cluster_test.go
  steps:
    - call: elasticache.CreateCacheCluster
      with: {CacheClusterId: cache, Engine: memcached, CacheNodeType: cache.t4g.small, NumCacheNodes: 1, EngineVersion: 1.6.6, TransitEncryptionEnabled: true}
      fails: InvalidParameterCombination
      mentions: 1.6.12
- id: memcached-across-zones
  rule: Memcached can spread its nodes over zones.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/cluster_test.go
  steps:
    - call: elasticache.CreateCacheCluster
      with: {CacheClusterId: cache, Engine: memcached, CacheNodeType: cache.t4g.small, NumCacheNodes: 2, AZMode: cross-az}
      expect: {CacheCluster.PreferredAvailabilityZone: Multiple}
- id: user-group-without-default
  rule: A user group of Redis has a user named default.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/25593
  steps:
    - call: elasticache.CreateUserGroup
      with: {UserGroupId: users, Engine: REDIS}
      fails: DefaultUserRequired
- id: iam-user-with-other-name
  rule: With IAM, a user's name is its ID.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-elasticache/issues/65
  steps:
    - call: elasticache.CreateUser
      with: {UserId: app, UserName: default, Engine: valkey, AccessString: on ~* +@all, AuthenticationMode: {Type: iam}}
      fails: InvalidParameterCombination
      mentions: must be same
- id: iam-user
  rule: A user may sign in with IAM.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/user_test.go
  steps:
    - call: elasticache.CreateUser
      with: {UserId: app, UserName: app, Engine: redis, AccessString: on ~* +@all, AuthenticationMode: {Type: iam}}
      expect: {Authentication.Type: iam}
- id: serverless-cache
  rule: A serverless cache needs only a name and an engine.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/elasticache/serverless_cache_test.go
  steps:
    - call: elasticache.CreateServerlessCache
      with: {ServerlessCacheName: cache, Engine: redis}
      expect: {ServerlessCache.MajorEngineVersion: '7'}
