# Cognito's user pools.
- id: user-pool-defaults
  rule: A new pool has a strict password policy, no MFA and no protection.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool_test.go
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people}
      expect: {UserPool.Policies.PasswordPolicy.RequireSymbols: true, UserPool.MfaConfiguration: 'OFF', UserPool.DeletionProtection: INACTIVE}
      keep: {pool: UserPool.Id}

- id: user-pool-required-custom-attribute
  rule: A custom attribute cannot be required.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/18430
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, Schema: [{Name: team, AttributeDataType: String, Required: true}]}
      fails: InvalidParameterException
      mentions: 'Required custom'

- id: user-pool-standard-attribute-added-later
  rule: An attribute that is added later is a custom one, so it cannot be required.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/18430
  given: [user_pool]
  steps:
    - call: cognito-idp.AddCustomAttributes
      with: {UserPoolId: '${pool}', CustomAttributes: [{Name: name, AttributeDataType: String, Required: true}]}
      fails: InvalidParameterException

- id: user-pool-custom-attribute-prefix
  rule: A custom attribute gets a prefix.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPool.html
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, Schema: [{Name: team, AttributeDataType: String, DeveloperOnlyAttribute: true}]}
      expect: {'length(UserPool.SchemaAttributes[?Name==''dev:custom:team''])': 1}
      keep: {pool: UserPool.Id}

- id: user-pool-standard-attribute-retyped
  rule: A standard attribute keeps its type.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-schema-standard-attr-datatype/rule.rego
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, Schema: [{Name: email, AttributeDataType: Number}]}
      fails: InvalidParameterException

- id: user-pool-phone-without-sms
  rule: Verifying phone numbers needs an SMS configuration.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-auto-verified-username-consistency/rule.rego
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, AutoVerifiedAttributes: [phone_number]}
      fails: InvalidParameterException
      mentions: 'SMS configuration'

- id: user-pool-developer-email-without-source
  rule: Sending through SES needs an identity.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-email-developer-requires-sourcearn/rule.rego
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, EmailConfiguration: {EmailSendingAccount: DEVELOPER}}
      fails: InvalidParameterException

- id: user-pool-email-mfa-by-default-sender
  rule: MFA by email needs SES.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-mfa-email-otp-requires-developer/rule.rego
  given: [user_pool]
  steps:
    - call: cognito-idp.SetUserPoolMfaConfig
      with: {UserPoolId: '${pool}', MfaConfiguration: 'ON', EmailMfaConfiguration: {Subject: Code}}
      fails: InvalidParameterException
      mentions: COGNITO_DEFAULT

- id: user-pool-software-mfa
  rule: An authenticator app is enough for MFA.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool_test.go
  given: [user_pool]
  steps:
    - call: cognito-idp.SetUserPoolMfaConfig
      with: {UserPoolId: '${pool}', MfaConfiguration: 'ON', SoftwareTokenMfaConfiguration: {Enabled: true}}
      expect: {MfaConfiguration: 'ON'}
    - call: cognito-idp.UpdateUserPool
      with: {UserPoolId: '${pool}', MfaConfiguration: 'ON'}

- id: user-pool-passkeys-on-lite
  rule: The Lite tier has no sign-in without a password.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-signin-policy-webauthn-tier/rule.rego
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, UserPoolTier: LITE, Policies: {SignInPolicy: {AllowedFirstAuthFactors: [PASSWORD, WEB_AUTHN]}}}
      fails: FeatureUnavailableInTierException

- id: user-pool-trigger-of-other-region
  rule: A trigger is in the region of its pool.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-lambda-config-region/rule.rego
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, LambdaConfig: {PreSignUp: 'arn:aws:lambda:eu-west-1:123456789012:function:a'}}
      fails: InvalidParameterException
      mentions: Cross-region

- id: user-pool-trigger-without-permission
  rule: A trigger is taken though its function does not admit Cognito.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool_test.go
  given: [function]
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, LambdaConfig: {PreTokenGeneration: 'arn:aws:lambda:us-east-1:123456789012:function:job'}}
      expect: {UserPool.LambdaConfig.PreTokenGenerationConfig.LambdaVersion: V1_0}
      keep: {pool: UserPool.Id}

- id: user-pool-sms-role
  rule: A role that trusts Cognito and may publish can send its texts.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool_test.go
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "cognito-idp.amazonaws.com"}, "Condition": {"StringEquals": {"sts:ExternalId": "ours"}}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sns:publish", "Resource": "*"}}'}
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, SmsConfiguration: {SnsCallerArn: '${role}', ExternalId: ours}}
      expect: {UserPool.SmsConfiguration.ExternalId: ours}
      keep: {pool: UserPool.Id}

- id: user-pool-sms-role-other-external-id
  rule: Cognito has to be able to assume the role for SMS.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPool.html
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "cognito-idp.amazonaws.com"}, "Condition": {"StringEquals": {"sts:ExternalId": "ours"}}}}'}
      keep: {role: Role.Arn}
    - call: iam.PutRolePolicy
      with: {RoleName: work, PolicyName: own, PolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sns:publish", "Resource": "*"}}'}
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, SmsConfiguration: {SnsCallerArn: '${role}', ExternalId: theirs}}
      fails: InvalidSmsRoleTrustRelationshipException

- id: user-pool-sms-role-cannot-publish
  rule: The role for SMS may publish.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool.go
  steps:
    - call: iam.CreateRole
      with: {RoleName: work, AssumeRolePolicyDocument: '{"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "cognito-idp.amazonaws.com"}, "Condition": {"StringEquals": {"sts:ExternalId": "ours"}}}}'}
      keep: {role: Role.Arn}
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, SmsConfiguration: {SnsCallerArn: '${role}', ExternalId: ours}}
      fails: InvalidSmsRoleAccessPolicyException

- id: user-pool-protected
  rule: A protected pool cannot be deleted.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPool.html
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people, DeletionProtection: ACTIVE}
      keep: {pool: UserPool.Id}
    - call: cognito-idp.DeleteUserPool
      with: {UserPoolId: '${pool}'}
      fails: InvalidParameterException

- id: app-client-defaults
  rule: A new client has no secret, and refresh tokens for 30 days.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_pool_client_test.go
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web}
      expect: {UserPoolClient.RefreshTokenValidity: 30, UserPoolClient.ClientSecret: null, UserPoolClient.EnableTokenRevocation: true}

- id: app-client-unknown-provider
  rule: A client's providers exist.
  basis: report
  source: https://github.com/lgallard/terraform-aws-cognito-user-pool/issues/71
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, SupportedIdentityProviders: [COGNITO, Salesforce]}
      fails: InvalidParameterException
      mentions: Salesforce

- id: app-client-unknown-scope
  rule: A client's scopes exist.
  basis: report
  source: https://github.com/awsdocs/aws-cloudformation-user-guide/issues/564
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [code], AllowedOAuthScopes: [Cognito], CallbackURLs: ['https://example.com/back']}
      fails: ScopeDoesNotExistException

- id: app-client-credentials-with-openid
  rule: The flow for machines takes no scope of OpenID Connect.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/4984
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [client_credentials], AllowedOAuthScopes: [openid], GenerateSecret: true}
      fails: InvalidOAuthFlowException
      mentions: openid

- id: app-client-credentials
  rule: A client with a secret can use the scopes of a resource server.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateResourceServer
      with: {UserPoolId: '${pool}', Identifier: 'https://api', Name: api, Scopes: [{ScopeName: read, ScopeDescription: Read}]}
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [client_credentials], AllowedOAuthScopes: ['https://api/read'], GenerateSecret: true}
      expect: {UserPoolClient.AllowedOAuthScopes: ['https://api/read']}

- id: app-client-http-callback
  rule: A callback uses HTTPS.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [code], AllowedOAuthScopes: [openid], CallbackURLs: ['http://example.com/back']}
      fails: InvalidParameterException

- id: app-client-local-and-app-callbacks
  rule: A callback may be local, or of an app.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [code], AllowedOAuthScopes: [openid], CallbackURLs: ['http://localhost:3000/', 'myapp://example']}
      expect: {'length(UserPoolClient.CallbackURLs)': 2}

- id: app-client-default-redirect-unlisted
  rule: The default redirect is one of the callbacks.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [code], AllowedOAuthScopes: [openid], CallbackURLs: ['https://example.com/back'], DefaultRedirectURI: 'https://example.com/'}
      fails: InvalidParameterException

- id: app-client-lifetime-in-hours
  rule: An access token's lifetime is in hours, and at most a day.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AccessTokenValidity: 60}
      fails: InvalidParameterException

- id: app-client-lifetime-in-minutes
  rule: A lifetime can be given in minutes.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolClient.html
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AccessTokenValidity: 60, TokenValidityUnits: {AccessToken: minutes}}
      expect: {UserPoolClient.AccessTokenValidity: 60}

- id: app-client-omits-required-attribute
  rule: A client may write every attribute that its pool requires.
  basis: recall
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, WriteAttributes: [name]}
      fails: InvalidParameterException
      mentions: 'write attributes'

- id: identity-provider-misnamed
  rule: A social provider has the name of its type.
  basis: peer-test
  source: https://github.com/badmintoncryer/cdk-preflight/blob/main/rules/cognito/pf-cognito-idp-social-provider-name-fixed/rule.rego
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateIdentityProvider
      with: {UserPoolId: '${pool}', ProviderName: Search, ProviderType: Google, ProviderDetails: {client_id: a, client_secret: b, authorize_scopes: email}}
      fails: InvalidParameterException

- id: identity-provider-maps-username
  rule: Without a mapping, the subject becomes the name of a user.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/identity_provider_test.go
  steps:
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people}
      keep: {pool: UserPool.Id}
    - call: cognito-idp.CreateIdentityProvider
      with: {UserPoolId: '${pool}', ProviderName: Google, ProviderType: Google, ProviderDetails: {client_id: a, client_secret: b, authorize_scopes: email}}
      expect: {IdentityProvider.AttributeMapping: {username: sub}}

- id: user-pool-domain-taken
  rule: A domain belongs to one pool.
  basis: report
  source: https://github.com/aws-samples/dcv-web-portal/issues/16
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: people}
    - call: cognito-idp.CreateUserPool
      with: {PoolName: people}
      keep: {pool: UserPool.Id}
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: people}
      fails: InvalidParameterException
      mentions: 'already associated'

- id: user-pool-domain-without-certificate
  rule: A domain without a certificate is a single label.
  basis: report
  source: https://github.com/mineiros-io/terraform-aws-cognito-user-pool/issues/69
  given: [user_pool]
  steps:
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: auth.example.com}
      fails: InvalidParameterException
      mentions: 'invalid character'

- id: user-pool-domain-certificate-region
  rule: A custom domain's certificate is in us-east-1.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolDomain.html
  given: [user_pool]
  steps:
    - call: acm.RequestCertificate
      region: eu-west-1
      with: {DomainName: auth.example.com, ValidationMethod: EMAIL}
      keep: {certificate: CertificateArn}
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: auth.example.com, CustomDomainConfig: {CertificateArn: '${certificate}'}}
      fails: InvalidParameterException

- id: user-pool-two-domains
  rule: A pool can have a prefix domain and a custom one.
  basis: docs
  source: https://docs.aws.amazon.com/cognito-user-identity-pools/latest/APIReference/API_CreateUserPoolDomain.html
  given: [user_pool, certificate]
  steps:
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: people}
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: vpn.example.com, CustomDomainConfig: {CertificateArn: '${certificate}'}}
    - call: cognito-idp.DescribeUserPool
      with: {UserPoolId: '${pool}'}
      expect: {UserPool.Domain: people, UserPool.CustomDomain: vpn.example.com}

- id: listener-client-without-secret
  rule: The client of a listener that authenticates has a secret.
  basis: report
  source: https://github.com/aws-cloudformation/cloudformation-coverage-roadmap/issues/1553
  given: [user_pool, certificate, internal_balancer]
  steps:
    - call: cognito-idp.CreateUserPoolDomain
      with: {UserPoolId: '${pool}', Domain: people}
    - call: cognito-idp.CreateUserPoolClient
      with: {UserPoolId: '${pool}', ClientName: web, AllowedOAuthFlowsUserPoolClient: true, AllowedOAuthFlows: [code], AllowedOAuthScopes: [openid], CallbackURLs: ['https://example.com/back']}
      keep: {client: UserPoolClient.ClientId}
    - call: elbv2.CreateListener
      with: {LoadBalancerArn: '${balancer}', Port: 443, Protocol: HTTPS, Certificates: [{CertificateArn: '${certificate}'}], DefaultActions: [{Type: authenticate-cognito, Order: 1, AuthenticateCognitoConfig: {UserPoolArn: '${pool_arn}', UserPoolClientId: '${client}', UserPoolDomain: people}}, {Type: fixed-response, Order: 2, FixedResponseConfig: {StatusCode: '200'}}]}
      fails: InvalidLoadBalancerAction
      mentions: 'client secret'

- id: pool-user-must-change-password
  rule: A user whom an administrator creates has to change the password.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/cognitoidp/user_test.go
  given: [user_pool]
  steps:
    - call: cognito-idp.AdminCreateUser
      with: {UserPoolId: '${pool}', Username: ann}
      expect: {User.UserStatus: FORCE_CHANGE_PASSWORD, User.Enabled: true}
