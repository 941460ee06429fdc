# API Gateway: REST, HTTP and WebSocket APIs.

- id: rest-api-defaults
  rule: A REST API is edge-optimized and takes keys from a header, unless it says otherwise.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  steps:
    - call: apigateway.CreateRestApi
      with: {name: a}
      expect: {endpointConfiguration.types: [EDGE], apiKeySource: HEADER}

- id: rest-api-one-endpoint-type
  rule: A REST API has one type of endpoint.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  steps:
    - call: apigateway.CreateRestApi
      with: {name: a, endpointConfiguration: {types: [EDGE, REGIONAL]}}
      fails: BadRequestException

- id: rest-api-private-is-dualstack
  rule: A private API is not IPv4 alone.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  steps:
    - call: apigateway.CreateRestApi
      with: {name: a, endpointConfiguration: {types: [PRIVATE], ipAddressType: ipv4}}
      fails: BadRequestException

- id: rest-api-empty-description
  rule: A new API has no empty description.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  steps:
    - call: apigateway.CreateRestApi
      with: {name: a, description: ''}
      fails: BadRequestException

- id: rest-api-compression-size
  rule: The size from which replies are compressed is a number.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.UpdateRestApi
      with: {restApiId: '${rest_api}', patchOperations: [{op: replace, path: /minimumCompressionSize, value: test}]}
      fails: BadRequestException

- id: rest-api-media-type-in-path
  rule: A patch names a media type in its path, with the slash escaped.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/rest_api_test.go
  given: [rest_api]
  steps:
    - call: apigateway.UpdateRestApi
      with: {restApiId: '${rest_api}', patchOperations: [{op: add, path: /binaryMediaTypes/image~1png}]}
      expect: {binaryMediaTypes: [image/png]}

- id: resource-path-taken
  rule: Two children of a resource have different names.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: pets}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: pets}
      fails: ConflictException

- id: resource-one-variable
  rule: Only one child of a resource is a variable.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: '{proxy+}'}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: '{id}'}
      fails: BadRequestException

- id: resource-beside-a-variable
  rule: A fixed name may stand beside a variable.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: '{proxy+}'}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: pets}
      expect: {path: /pets}

- id: resource-under-greedy
  rule: A greedy variable has no children.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: '{proxy+}'}
      keep: {p: id}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${p}', pathPart: a}
      fails: BadRequestException

- id: resource-cycle
  rule: A resource cannot move under its own child.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: a}
      keep: {a: id}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${a}', pathPart: b}
      keep: {b: id}
    - call: apigateway.UpdateResource
      with: {restApiId: '${rest_api}', resourceId: '${a}', patchOperations: [{op: replace, path: /parentId, value: '${b}'}]}
      fails: BadRequestException

- id: resource-renamed
  rule: Renaming a resource changes the paths below it.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: a}
      keep: {a: id}
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${a}', pathPart: b}
      keep: {b: id}
    - call: apigateway.UpdateResource
      with: {restApiId: '${rest_api}', resourceId: '${a}', patchOperations: [{op: replace, path: /pathPart, value: c}]}
    - call: apigateway.GetResource
      with: {restApiId: '${rest_api}', resourceId: '${b}'}
      expect: {path: /c/b}

- id: patch-unsupported-operation
  rule: A plain setting can be replaced, and not removed.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.CreateResource
      with: {restApiId: '${rest_api}', parentId: '${root}', pathPart: a}
      keep: {a: id}
    - call: apigateway.UpdateResource
      with: {restApiId: '${rest_api}', resourceId: '${a}', patchOperations: [{op: remove, path: /pathPart}]}
      fails: BadRequestException

- id: method-verb
  rule: A method is one of eight.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: WRONG, authorizationType: NONE}
      fails: BadRequestException

- id: method-needs-authorizer
  rule: A method with custom authorization names an authorizer.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, authorizationType: CUSTOM}
      fails: BadRequestException

- id: method-model-exists
  rule: The model of a request exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, authorizationType: NONE, requestModels: {application/json: Pet}}
      fails: BadRequestException

- id: method-default-model
  rule: Every API starts with the model Empty.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, authorizationType: NONE, requestModels: {application/json: Empty}}
      expect: {apiKeyRequired: false}

- id: method-parameter-names
  rule: A name is used once among the query, the headers and the path.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, authorizationType: NONE, requestParameters: {method.request.header.a: true, method.request.querystring.a: true}}
      fails: BadRequestException

- id: model-in-use
  rule: A model stays while a request refers to it.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.PutMethod
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, authorizationType: NONE, requestModels: {application/json: Empty}}
    - call: apigateway.DeleteModel
      with: {restApiId: '${rest_api}', modelName: Empty}
      fails: ConflictException

- id: integration-needs-verb
  rule: An HTTP integration has a method.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_integrations.snapshot.json
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: HTTP, uri: 'http://example.com'}
      fails: BadRequestException

- id: integration-needs-url
  rule: An HTTP integration has a URL.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_integrations.snapshot.json
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: HTTP, integrationHttpMethod: POST, uri: example.com}
      fails: BadRequestException

- id: integration-function-arn
  rule: A Lambda integration takes the ARN that invokes the function, and not its own.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_integrations.snapshot.json
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: AWS_PROXY, integrationHttpMethod: POST, uri: 'arn:aws:lambda:us-east-1:123456789012:function:job'}
      fails: BadRequestException

- id: integration-proxy-service
  rule: A proxy integration cannot call DynamoDB.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_dynamodb.snapshot.json
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: AWS_PROXY, integrationHttpMethod: POST, uri: 'arn:aws:apigateway:us-east-1:dynamodb:action/PutItem', credentials: 'arn:aws:iam::123456789012:role/a'}
      fails: BadRequestException

- id: integration-defaults
  rule: An integration waits 29 seconds, and passes on what no template matches.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/integration_test.go
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: HTTP, integrationHttpMethod: POST, uri: 'https://example.com'}
      expect: {timeoutInMillis: 29000, passthroughBehavior: WHEN_NO_MATCH}

- id: integration-undeclared-parameter
  rule: An integration maps only what its method declares.
  basis: report
  source: https://github.com/Testlio/lambda-tools/issues/56
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: HTTP, integrationHttpMethod: POST, uri: 'https://example.com', requestParameters: {integration.request.header.Authorization: method.request.header.Authorization}}
      fails: BadRequestException

- id: integration-static-parameter
  rule: A text in quotes needs no declaration.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/integration_test.go
  given: [rest_method]
  steps:
    - call: apigateway.PutIntegration
      with: {restApiId: '${rest_api}', resourceId: '${root}', httpMethod: GET, type: HTTP, integrationHttpMethod: POST, uri: 'https://example.com', requestParameters: {integration.request.header.X-Foo: '''Bar'''}}
      expect: {length(requestParameters): 1}

- id: deployment-needs-integrations
  rule: Each method of a deployed API has an integration.
  basis: recall
  given: [rest_method]
  steps:
    - call: apigateway.CreateDeployment
      with: {restApiId: '${rest_api}'}
      fails: BadRequestException

- id: deployment-makes-stage
  rule: A deployment creates the stage that it names.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/deployment_test.go
  given: [rest_stage]
  steps:
    - call: apigateway.GetStage
      with: {restApiId: '${rest_api}', stageName: live}
      expect: {deploymentId: '${deployment}'}

- id: deployment-in-use
  rule: A deployment stays while a stage points to it.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_common.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.DeleteDeployment
      with: {restApiId: '${rest_api}', deploymentId: '${deployment}'}
      fails: BadRequestException

- id: stage-made-twice
  rule: A stage that a deployment has made cannot be created again.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/30256
  given: [rest_stage]
  steps:
    - call: apigateway.CreateStage
      with: {restApiId: '${rest_api}', stageName: live, deploymentId: '${deployment}'}
      fails: ConflictException

- id: stage-logging-role
  rule: A stage logs only once the account has a role for it.
  basis: report
  source: https://github.com/aws-solutions/virtual-waiting-room-on-aws/issues/74
  given: [rest_stage]
  steps:
    - call: apigateway.UpdateStage
      with: {restApiId: '${rest_api}', stageName: live, patchOperations: [{op: replace, path: /*/*/logging/loglevel, value: INFO}]}
      fails: BadRequestException

- id: stage-metrics-without-role
  rule: Metrics need no role.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/method_settings_test.go
  given: [rest_stage]
  steps:
    - call: apigateway.UpdateStage
      with: {restApiId: '${rest_api}', stageName: live, patchOperations: [{op: replace, path: /*/*/metrics/enabled, value: 'true'}]}
      expect: {methodSettings."*/*".metricsEnabled: true}

- id: stage-absent-method-setting
  rule: Only a method setting that is there can be removed.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_common.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.UpdateStage
      with: {restApiId: '${rest_api}', stageName: live, patchOperations: [{op: remove, path: /*/*}]}
      fails: BadRequestException

- id: stage-tags-not-patched
  rule: A patch cannot change tags.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_common.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.UpdateStage
      with: {restApiId: '${rest_api}', stageName: live, patchOperations: [{op: replace, path: /tags/a, value: b}]}
      fails: BadRequestException

- id: stage-canary-needs-stage
  rule: A canary is deployed to a stage that exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_canary.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.CreateDeployment
      with: {restApiId: '${rest_api}', stageName: other, canarySettings: {percentTraffic: 5}}
      fails: BadRequestException

- id: stage-canary-promoted
  rule: A copy moves the canary's deployment to its stage.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_canary.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.CreateDeployment
      with: {restApiId: '${rest_api}', stageName: live, canarySettings: {percentTraffic: 5}}
      keep: {next: id}
    - call: apigateway.UpdateStage
      with: {restApiId: '${rest_api}', stageName: live, patchOperations: [{op: copy, path: /deploymentId, from: /canarySettings/deploymentId}]}
      expect: {deploymentId: '${next}'}

- id: api-key-too-short
  rule: The value of a key has 20 characters or more.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_extended.snapshot.json
  steps:
    - call: apigateway.CreateApiKey
      with: {value: short}
      fails: BadRequestException

- id: api-key-generated
  rule: A key without a value gets one, which a read shows only on request.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_extended.snapshot.json
  steps:
    - call: apigateway.CreateApiKey
      with: {name: a}
      keep: {key: id}
      expect: {length(value): 40}
    - call: apigateway.GetApiKey
      with: {apiKey: '${key}'}
      expect: {value: null}

- id: usage-plan-stage-exists
  rule: A plan's stage exists.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_common.snapshot.json
  given: [rest_stage]
  steps:
    - call: apigateway.CreateUsagePlan
      with: {name: a}
      keep: {plan: id}
    - call: apigateway.UpdateUsagePlan
      with: {usagePlanId: '${plan}', patchOperations: [{op: add, path: /apiStages, value: '${rest_api}:absent'}]}
      fails: NotFoundException

- id: usage-plan-blank-api
  rule: A plan's stage names its API.
  basis: report
  source: https://github.com/aws/aws-sdk/issues/354
  steps:
    - call: apigateway.CreateUsagePlan
      with: {name: a, apiStages: [{apiId: '', stage: dev}]}
      fails: BadRequestException

- id: gateway-response-not-set
  rule: A default response cannot be deleted.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.DeleteGatewayResponse
      with: {restApiId: '${rest_api}', responseType: THROTTLED}
      fails: NotFoundException

- id: gateway-response-default
  rule: A response that is not set reads as the default one.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  given: [rest_api]
  steps:
    - call: apigateway.GetGatewayResponse
      with: {restApiId: '${rest_api}', responseType: MISSING_AUTHENTICATION_TOKEN}
      expect: {defaultResponse: true, statusCode: '403'}

- id: import-not-openapi
  rule: A definition is OpenAPI.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_import.snapshot.json
  steps:
    - call: apigateway.ImportRestApi
      with: {body: 'a: [b'}
      fails: BadRequestException

- id: import-yaml
  rule: A definition may be YAML.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_import.snapshot.json
  steps:
    - call: apigateway.ImportRestApi
      with: {body: "swagger: \"2.0\"\ninfo: {title: pets, version: 1}\npaths:\n  /pets/{id}:\n    parameters: [{name: id, in: path, required: true}]\n    get:\n      responses: {200: {description: found}}\n      x-amazon-apigateway-integration:\n        type: http_proxy\n        httpMethod: GET\n        uri: https://example.com/{id}\n        requestParameters: {integration.request.path.id: method.request.path.id}\n"}
      keep: {api: id}
    - call: apigateway.GetResources
      with: {restApiId: '${api}'}
      expect: {'sort(items[].path)': [/, /pets, '/pets/{id}']}

- id: import-bad-integration
  rule: An imported integration follows the rules of any other.
  basis: report
  source: https://github.com/ustayready/fireprox/issues/37
  steps:
    - call: apigateway.ImportRestApi
      with: {body: '{"openapi": "3.0.1", "info": {"title": "pets", "version": "1"}, "paths": {"/": {"get": {"x-amazon-apigateway-integration": {"type": "http_proxy", "httpMethod": "ANY", "uri": "example.com"}}}}}'}
      fails: BadRequestException

- id: import-warning-fails
  rule: A warning fails an import that asks for that.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/rest_api_test.go
  given: [rest_api]
  steps:
    - call: apigateway.PutRestApi
      with: {restApiId: '${rest_api}', failOnWarnings: true, body: '{"openapi": "3.0.1", "info": {"title": "pets", "version": "1"}, "paths": {}, "components": {"odd": "a"}}'}
      fails: BadRequestException

- id: import-warning-passes
  rule: A warning does not fail any other import.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigateway/rest_api_test.go
  given: [rest_api]
  steps:
    - call: apigateway.PutRestApi
      with: {restApiId: '${rest_api}', mode: overwrite, body: '{"openapi": "3.0.1", "info": {"title": "pets", "version": "1"}, "paths": {}, "components": {"odd": "a"}}'}
      expect: {name: pets}

- id: domain-needs-certificate
  rule: A domain has a certificate.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/3276
  steps:
    - call: apigateway.CreateDomainName
      with: {domainName: api.example.com}
      fails: BadRequestException

- id: domain-edge-certificate-region
  rule: An edge-optimized domain's certificate is in us-east-1.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/5305
  steps:
    - call: acm.RequestCertificate
      with: {DomainName: '*.example.com', ValidationMethod: EMAIL}
      region: eu-west-1
      keep: {cert: CertificateArn}
    - call: apigateway.CreateDomainName
      with: {domainName: api.example.com, certificateArn: '${cert}'}
      region: eu-west-1
      fails: BadRequestException

- id: domain-of-both-versions
  rule: A domain that one version has made is seen by the other.
  basis: recall
  given: [certificate]
  steps:
    - call: apigatewayv2.CreateDomainName
      with: {DomainName: vpn.example.com, DomainNameConfigurations: [{CertificateArn: '${certificate}'}]}
    - call: apigateway.GetDomainName
      with: {domainName: vpn.example.com}
      expect: {regionalCertificateArn: '${certificate}'}

- id: vpc-link-arn
  rule: A VPC link's target is an ARN.
  basis: peer-test
  source: https://github.com/localstack/localstack/blob/8b9a79f05846835cf4dff63ab7eefdde9df83783/tests/aws/services/apigateway/test_apigateway_api.snapshot.json
  steps:
    - call: apigateway.CreateVpcLink
      with: {name: a, targetArns: [invalid-arn]}
      fails: BadRequestException

- id: http-api-only-proxies
  rule: An HTTP API has only proxy integrations.
  basis: report
  source: https://github.com/aws/aws-cli/issues/6363
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateIntegration
      with: {ApiId: '${http_api}', IntegrationType: AWS, IntegrationUri: 'arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:123456789012:function:job/invocations'}
      fails: BadRequestException

- id: http-api-function
  rule: An HTTP API sends a function the payload of version 2.0.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/integration_test.go
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateIntegration
      with: {ApiId: '${http_api}', IntegrationType: AWS_PROXY, IntegrationUri: 'arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:123456789012:function:job/invocations', PayloadFormatVersion: '2.0'}
      expect: {TimeoutInMillis: 30000}

- id: websocket-payload-version
  rule: A WebSocket API has only the payload of version 1.0.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/25280
  given: [socket_api]
  steps:
    - call: apigatewayv2.CreateIntegration
      with: {ApiId: '${socket_api}', IntegrationType: AWS_PROXY, IntegrationUri: 'arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:123456789012:function:job/invocations', PayloadFormatVersion: '2.0'}
      fails: BadRequestException

- id: http-stage-route-exists
  rule: The route of a stage's setting exists.
  basis: report
  source: https://github.com/terraform-aws-modules/terraform-aws-apigateway-v2/pull/80
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateStage
      with: {ApiId: '${http_api}', StageName: a, RouteSettings: {GET /a: {ThrottlingBurstLimit: 1}}}
      fails: NotFoundException

- id: http-stage-execution-logs
  rule: An HTTP API has no execution logs.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/14010
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateStage
      with: {ApiId: '${http_api}', StageName: a, DefaultRouteSettings: {LoggingLevel: INFO}}
      fails: BadRequestException

- id: websocket-logging-role
  rule: A WebSocket API logs only once the account has a role for it.
  basis: report
  source: https://github.com/anomalyco/sst/issues/4663
  given: [socket_api]
  steps:
    - call: apigatewayv2.CreateStage
      with: {ApiId: '${socket_api}', StageName: a, AccessLogSettings: {DestinationArn: 'arn:aws:logs:us-east-1:123456789012:log-group:access', Format: $context.requestId}}
      fails: BadRequestException

- id: http-authorizer-cache-needs-source
  rule: An authorizer that caches has an identity source.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/32629
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateAuthorizer
      with: {ApiId: '${http_api}', Name: a, AuthorizerType: REQUEST, AuthorizerUri: 'arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:123456789012:function:job/invocations', AuthorizerPayloadFormatVersion: '2.0', IdentitySource: [], AuthorizerResultTtlInSeconds: 300}
      fails: BadRequestException

- id: http-authorizer-without-cache
  rule: An authorizer that does not cache needs no identity source.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/pull/32629
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateAuthorizer
      with: {ApiId: '${http_api}', Name: a, AuthorizerType: REQUEST, AuthorizerUri: 'arn:aws:apigateway:us-east-1:lambda:path/2015-03-31/functions/arn:aws:lambda:us-east-1:123456789012:function:job/invocations', AuthorizerPayloadFormatVersion: '2.0', IdentitySource: []}
      expect: {Name: a}

- id: http-api-quick-create
  rule: An API with a target gets its route and its stage.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/api_test.go
  steps:
    - call: apigatewayv2.CreateApi
      with: {Name: a, ProtocolType: HTTP, Target: 'http://www.example.com/', RouteKey: GET /pets}
      keep: {api: ApiId}
    - call: apigatewayv2.GetRoutes
      with: {ApiId: '${api}'}
      expect: {'Items[].RouteKey': [GET /pets]}
    - call: apigatewayv2.GetStages
      with: {ApiId: '${api}'}
      expect: {'Items[].StageName': [$default]}

- id: http-api-import
  rule: A definition replaces the name and the routes of an API.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/api_test.go
  given: [http_api]
  steps:
    - call: apigatewayv2.ReimportApi
      with: {ApiId: '${http_api}', Body: '{"openapi": "3.0.1", "info": {"title": "pets", "version": "1"}, "paths": {"/pets": {"get": {}}}}'}
      expect: {Name: pets}
    - call: apigatewayv2.GetRoutes
      with: {ApiId: '${http_api}'}
      expect: {'Items[].RouteKey': [GET /pets]}

- id: stage-variable-removed
  rule: An empty value removes a variable.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/stage_test.go
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateStage
      with: {ApiId: '${http_api}', StageName: a, StageVariables: {a: '1', b: '2'}}
    - call: apigatewayv2.UpdateStage
      with: {ApiId: '${http_api}', StageName: a, StageVariables: {a: ''}}
      expect: {StageVariables: {b: '2'}}

- id: websocket-stage-defaults
  rule: A WebSocket stage starts with its logs off.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/stage_test.go
  given: [socket_api]
  steps:
    - call: apigatewayv2.CreateStage
      with: {ApiId: '${socket_api}', StageName: a}
      expect: {DefaultRouteSettings.LoggingLevel: 'OFF'}

- id: http-cors-reads-back
  rule: The CORS settings of an HTTP API read back.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/api_test.go
  given: [http_api]
  steps:
    - call: apigatewayv2.UpdateApi
      with: {ApiId: '${http_api}', CorsConfiguration: {AllowOrigins: ['*'], MaxAge: 500}}
    - call: apigatewayv2.GetApi
      with: {ApiId: '${http_api}'}
      expect: {CorsConfiguration.MaxAge: 500}

- id: websocket-integration-defaults
  rule: A WebSocket API waits 29 seconds for an integration.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/apigatewayv2/integration_test.go
  given: [socket_api]
  steps:
    - call: apigatewayv2.CreateIntegration
      with: {ApiId: '${socket_api}', IntegrationType: MOCK}
      expect: {TimeoutInMillis: 29000, PassthroughBehavior: WHEN_NO_MATCH}

- id: http-route-key
  rule: The key of an HTTP route is a method and a path.
  basis: recall
  given: [http_api]
  steps:
    - call: apigatewayv2.CreateRoute
      with: {ApiId: '${http_api}', RouteKey: /pets}
      fails: BadRequestException

- id: http-cors-credentials
  rule: Credentials are not allowed from every origin.
  basis: recall
  given: [http_api]
  steps:
    - call: apigatewayv2.UpdateApi
      with: {ApiId: '${http_api}', CorsConfiguration: {AllowOrigins: ['*'], AllowCredentials: true}}
      fails: BadRequestException
