dataSources:
  ds_0: &ds_0
    dataSourceClassName: com.zaxxer.hikari.HikariDataSource
    jdbcUrl: jdbc:postgresql://db0.example/shop
    username: app
    password: secret
  ds_1:
    <<: *ds_0
    jdbcUrl: jdbc:postgresql://db1.example/shop
  ds_2:
    <<: *ds_0
    jdbcUrl: jdbc:postgresql://db2.example/shop
rules:
- !SHARDING
  tables:
    order_t:
      actualDataNodes: ds_${0..2}.order_t
      databaseStrategy:
        standard:
          shardingColumn: user_id
          shardingAlgorithmName: by_user
      keyGenerateStrategy:
        column: id
        keyGeneratorName: keys
  shardingAlgorithms:
    by_user:
      type: INLINE
      props:
        algorithm-expression: ds_${user_id % 3}
  keyGenerators:
    keys:
      type: SNOWID
      props:
        <<: *ds_0
