# CloudFront and WAF.
- id: distribution-defaults
  rule: A distribution has CloudFront's own certificate and domain by default.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/cloudfront/distribution_test.go
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      expect: {'ends_with(Distribution.DomainName, `".cloudfront.net"`)': true, Distribution.DistributionConfig.ViewerCertificate.CloudFrontDefaultCertificate: true}
- id: distribution-default-certificate-protocol
  rule: With CloudFront's certificate, the least protocol is always TLSv1.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_ViewerCertificate.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, ViewerCertificate: {CloudFrontDefaultCertificate: true, MinimumProtocolVersion: TLSv1.2_2021}}}
      expect: {Distribution.DistributionConfig.ViewerCertificate.MinimumProtocolVersion: TLSv1}
- id: distribution-alias-without-certificate
  rule: An alias needs a certificate of your own.
  basis: report
  source: https://github.com/cloudposse/terraform-aws-cloudfront-s3-cdn/pull/72
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Aliases: {Quantity: 1, Items: [vpn.example.com]}}}
      fails: InvalidViewerCertificate
- id: distribution-alias-not-covered
  rule: The certificate covers each alias.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/13828
  given: [certificate]
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Aliases: {Quantity: 1, Items: [www.example.com]}, ViewerCertificate: {ACMCertificateArn: '${certificate}', SSLSupportMethod: sni-only}}}
      fails: InvalidViewerCertificate
      mentions: doesn't cover
- id: distribution-alias-covered
  rule: A distribution takes an alias that its certificate covers.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_ViewerCertificate.html
  given: [certificate]
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Aliases: {Quantity: 1, Items: [vpn.example.com]}, ViewerCertificate: {ACMCertificateArn: '${certificate}', SSLSupportMethod: sni-only}}}
      expect: {Distribution.DistributionConfig.Aliases.Quantity: 1}
- id: distribution-certificate-of-another-region
  rule: A distribution's certificate lies in us-east-1.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/34950
  steps:
    - call: acm.RequestCertificate
      with: {DomainName: vpn.example.com, ValidationMethod: EMAIL}
      region: us-west-1
      keep: {certificate: CertificateArn}
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Aliases: {Quantity: 1, Items: [vpn.example.com]}, ViewerCertificate: {ACMCertificateArn: '${certificate}', SSLSupportMethod: sni-only}}}
      fails: InvalidViewerCertificate
      mentions: us-east-1
- id: distribution-alias-without-dot
  rule: An alias is a domain name.
  basis: report
  source: https://github.com/cloudflare/Stout/issues/40
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Aliases: {Quantity: 1, Items: [uniquebucketname]}}}
      fails: InvalidArgument
      mentions: CNAME
- id: distribution-origin-is-a-url
  rule: An origin is a domain name, and no URL.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/44663
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: 'https://api.example.com/live', CustomOriginConfig: {HTTPPort: 80, HTTPSPort: 443, OriginProtocolPolicy: http-only}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      fails: InvalidArgument
      mentions: must be a domain name
- id: distribution-website-as-bucket
  rule: A bucket's website is a custom origin.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_S3OriginConfig.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3-website-us-east-1.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      fails: InvalidArgument
- id: distribution-website-as-custom-origin
  rule: A bucket's website can be a custom origin.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CustomOriginConfig.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3-website-us-east-1.amazonaws.com, CustomOriginConfig: {HTTPPort: 80, HTTPSPort: 443, OriginProtocolPolicy: http-only}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      expect: {'Distribution.DistributionConfig.Origins.Items[0].CustomOriginConfig.OriginReadTimeout': 30}
- id: distribution-unknown-target
  rule: A behaviour's target is one of the origins.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DefaultCacheBehavior.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: api, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      fails: NoSuchOrigin
- id: distribution-without-caching
  rule: A behaviour has a cache policy or forwarded values.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DefaultCacheBehavior.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only}}}
      fails: InvalidArgument
- id: distribution-forwarded-values
  rule: A behaviour may have forwarded values in place of a policy.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/cloudfront/distribution_test.go
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, ForwardedValues: {QueryString: false, Cookies: {Forward: none}}, MinTTL: 0}}}
      expect: {Distribution.DistributionConfig.DefaultCacheBehavior.MinTTL: 0}
- id: distribution-post-alone
  rule: The allowed methods are one of three sets.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_AllowedMethods.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6, AllowedMethods: {Quantity: 3, Items: [GET, HEAD, POST]}}}}
      fails: InvalidArgument
- id: distribution-error-page-without-code
  rule: An error page has a response code.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_CustomErrorResponse.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, CustomErrorResponses: {Quantity: 1, Items: [{ErrorCode: 404, ResponsePagePath: /index.html}]}}}
      fails: InvalidArgument
- id: distribution-log-bucket-by-name
  rule: A distribution's log bucket is given by its domain name.
  basis: report
  source: https://github.com/alphagov/govuk-aws/commit/b8f201e3a5
  steps:
    - call: s3.CreateBucket
      with: {Bucket: logs, ObjectOwnership: ObjectWriter}
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}, Logging: {Enabled: true, IncludeCookies: false, Bucket: logs, Prefix: ''}}}
      fails: InvalidArgument
- id: distribution-deleted-while-enabled
  rule: An enabled distribution cannot be deleted.
  basis: docs
  source: https://docs.aws.amazon.com/cloudfront/latest/APIReference/API_DeleteDistribution.html
  steps:
    - call: cloudfront.CreateDistribution
      with: {DistributionConfig: {CallerReference: site, Comment: '', Enabled: true, Origins: {Quantity: 1, Items: [{Id: site, DomainName: site.s3.amazonaws.com, S3OriginConfig: {OriginAccessIdentity: ''}}]}, DefaultCacheBehavior: {TargetOriginId: site, ViewerProtocolPolicy: https-only, CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6}}}
      keep: {id: Distribution.Id, etag: ETag}
    - call: cloudfront.DeleteDistribution
      with: {Id: '${id}', IfMatch: '${etag}'}
      fails: DistributionNotDisabled
- id: cache-policy-without-caching
  rule: A cache policy may have no time to live at all.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/cloudfront/cache_policy_test.go
  steps:
    - call: cloudfront.CreateCachePolicy
      with: {CachePolicyConfig: {Name: none, MinTTL: 0, DefaultTTL: 0, MaxTTL: 0}}
      expect: {CachePolicy.CachePolicyConfig.MaxTTL: 0}
- id: edge-function-unpublished
  rule: A new function is unpublished.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/cloudfront/function_test.go
  steps:
    - call: cloudfront.CreateFunction
      with: {Name: rewrite, FunctionCode: 'function handler() {}', FunctionConfig: {Comment: '', Runtime: cloudfront-js-2.0}}
      expect: {FunctionSummary.Status: UNPUBLISHED}
- id: managed-group-with-action
  rule: A rule that names a group has an override, and no action.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/14094
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {ManagedRuleGroupStatement: {VendorName: AWS, Name: AWSManagedRulesCommonRuleSet}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      fails: WAFInvalidParameterException
- id: managed-group-with-override
  rule: A web ACL takes a managed group with an override.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/wafv2/web_acl_test.go
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {ManagedRuleGroupStatement: {VendorName: AWS, Name: AWSManagedRulesCommonRuleSet}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, OverrideAction: {None: {}}}]}
      expect: {Summary.Name: main}
- id: plain-rule-with-override
  rule: A rule of your own has an action, and no override.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/14120
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {GeoMatchStatement: {CountryCodes: [NL]}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, OverrideAction: {None: {}}}]}
      fails: WAFInvalidParameterException
      mentions: A reference in your rule statement
- id: and-of-one-statement
  rule: An AND joins two statements or more.
  basis: report
  source: https://github.com/hashicorp/terraform-provider-aws/issues/34320
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {AndStatement: {Statements: [{GeoMatchStatement: {CountryCodes: [NL]}}]}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      fails: WAFInvalidParameterException
      mentions: minimum requirement
- id: nested-statements
  rule: Statements can be nested.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/wafv2/web_acl_test.go
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {NotStatement: {Statement: {OrStatement: {Statements: [{GeoMatchStatement: {CountryCodes: [NL]}}, {GeoMatchStatement: {CountryCodes: [NL]}}]}}}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      expect: {Summary.Name: main}
- id: empty-statement
  rule: A statement is of exactly one kind.
  basis: report
  source: https://github.com/aws/aws-cdk/issues/17864
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      fails: WAFInvalidParameterException
      mentions: exactly one value
- id: priority-twice
  rule: Each of a web ACL's rules has a priority of its own.
  basis: docs
  source: https://docs.aws.amazon.com/waf/latest/APIReference/API_Rule.html
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {GeoMatchStatement: {CountryCodes: [NL]}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}, {Name: other, Priority: 1, Statement: {GeoMatchStatement: {CountryCodes: [NL]}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      fails: WAFInvalidParameterException
- id: rate-rule-nested
  rule: A rate-based statement is not nested.
  basis: docs
  source: https://docs.aws.amazon.com/waf/latest/APIReference/API_RateBasedStatement.html
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {NotStatement: {Statement: {RateBasedStatement: {Limit: 100, AggregateKeyType: IP}}}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      fails: WAFInvalidParameterException
- id: rate-rule-with-scope-down
  rule: A rate-based statement can be narrowed.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/wafv2/web_acl_test.go
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {RateBasedStatement: {Limit: 100, AggregateKeyType: IP, ScopeDownStatement: {GeoMatchStatement: {CountryCodes: [NL]}}}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
      expect: {Summary.Name: main}
- id: cloudfront-scope-elsewhere
  rule: The scope CLOUDFRONT exists only in us-east-1.
  basis: report
  source: https://github.com/dxw/terraform-dxw-dalmatian-infrastructure/commit/44f496e5dd
  steps:
    - call: wafv2.CreateIPSet
      with: {Name: main, Scope: CLOUDFRONT, IPAddressVersion: IPV4, Addresses: [192.0.2.0/24]}
      region: eu-west-2
      fails: WAFInvalidParameterException
- id: cloudfront-scope-at-home
  rule: In us-east-1, the scope CLOUDFRONT gives a global ARN.
  basis: peer-test
  source: https://github.com/hashicorp/terraform-provider-aws/blob/1a5174b137/internal/service/wafv2/web_acl_test.go
  steps:
    - call: wafv2.CreateIPSet
      with: {Name: main, Scope: CLOUDFRONT, IPAddressVersion: IPV4, Addresses: [192.0.2.0/24]}
      expect: {'contains(Summary.ARN, `":global/ipset/main/"`)': true}
- id: description-with-parentheses
  rule: A description has only some punctuation.
  basis: report
  source: https://github.com/trade-tariff/trade-tariff-platform-aws-terraform/commit/de276ec22a
  steps:
    - call: wafv2.CreateIPSet
      with: {Name: main, Scope: REGIONAL, IPAddressVersion: IPV4, Addresses: [192.0.2.0/24], Description: Office (London)}
      fails: ValidationException
- id: address-without-length
  rule: An address in an IP set is a block.
  basis: docs
  source: https://docs.aws.amazon.com/waf/latest/APIReference/API_CreateIPSet.html
  steps:
    - call: wafv2.CreateIPSet
      with: {Name: main, Scope: REGIONAL, IPAddressVersion: IPV4, Addresses: [192.0.2.1]}
      fails: WAFInvalidParameterException
- id: pattern-that-does-not-compile
  rule: A pattern is a regular expression.
  basis: report
  source: https://github.com/cds-snc/forms-terraform/commit/545047152e
  steps:
    - call: wafv2.CreateRegexPatternSet
      with: {Name: main, Scope: REGIONAL, RegularExpressionList: [{RegexString: ^/(admin}]}
      fails: WAFInvalidParameterException
- id: ip-set-in-use
  rule: An IP set stays while a web ACL uses it.
  basis: report
  source: https://github.com/alphagov/forms-deploy/commit/f93cdb2257
  steps:
    - call: wafv2.CreateIPSet
      with: {Name: main, Scope: REGIONAL, IPAddressVersion: IPV4, Addresses: [192.0.2.0/24]}
      keep: {arn: Summary.ARN, id: Summary.Id, lock: Summary.LockToken}
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: [{Name: rule-1, Priority: 1, Statement: {IPSetReferenceStatement: {ARN: '${arn}'}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Action: {Block: {}}}]}
    - call: wafv2.DeleteIPSet
      with: {Name: main, Scope: REGIONAL, Id: '${id}', LockToken: '${lock}'}
      fails: WAFAssociatedItemException
- id: waf-log-bucket-without-prefix
  rule: A log destination's name starts with aws-waf-logs-.
  basis: report
  source: https://github.com/CMSgov/cdap/commit/03a2ae8d4e
  steps:
    - call: s3.CreateBucket
      with: {Bucket: logs}
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: []}
      keep: {acl: Summary.ARN}
    - call: wafv2.PutLoggingConfiguration
      with: {LoggingConfiguration: {ResourceArn: '${acl}', LogDestinationConfigs: ['arn:aws:s3:::logs']}}
      fails: WAFInvalidParameterException
- id: waf-log-bucket
  rule: A web ACL can log to a bucket with the prefix.
  basis: docs
  source: https://docs.aws.amazon.com/waf/latest/APIReference/API_PutLoggingConfiguration.html
  steps:
    - call: s3.CreateBucket
      with: {Bucket: aws-waf-logs-main}
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: []}
      keep: {acl: Summary.ARN}
    - call: wafv2.PutLoggingConfiguration
      with: {LoggingConfiguration: {ResourceArn: '${acl}', LogDestinationConfigs: ['arn:aws:s3:::aws-waf-logs-main']}}
      expect: {length(LoggingConfiguration.LogDestinationConfigs): 1}
- id: web-acl-on-a-load-balancer
  rule: A regional web ACL guards an application load balancer.
  basis: docs
  source: https://docs.aws.amazon.com/waf/latest/APIReference/API_AssociateWebACL.html
  given: [internal_balancer]
  steps:
    - call: wafv2.CreateWebACL
      with: {Name: main, Scope: REGIONAL, DefaultAction: {Allow: {}}, VisibilityConfig: {SampledRequestsEnabled: false, CloudWatchMetricsEnabled: false, MetricName: main}, Rules: []}
      keep: {acl: Summary.ARN}
    - call: wafv2.AssociateWebACL
      with: {WebACLArn: '${acl}', ResourceArn: '${balancer}'}
    - call: wafv2.GetWebACLForResource
      with: {ResourceArn: '${balancer}'}
      expect: {WebACL.Name: main}
