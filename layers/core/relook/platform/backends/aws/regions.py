"""The regions whose CloudFormation has the two resource types that not every region has.

The lists are those of cfn-lint's copy of AWS's schemas, and a test lints the templates for every region. A region that
is newer than the lists gets neither resource, so a deploy there does not fail on one.
"""

_WITH_BOTH = (
    *("ap-northeast-1", "ap-northeast-2", "ap-south-1", "ap-southeast-1", "ap-southeast-2", "ca-central-1"),
    *("eu-central-1", "eu-west-1", "eu-west-2", "eu-west-3", "me-south-1", "sa-east-1"),
    *("us-east-1", "us-east-2", "us-west-2"),
)
WITH_BUDGETS = (*_WITH_BOTH, "us-west-1", "cn-north-1", "cn-northwest-1")
WITH_TAGGED_PROFILES = (*_WITH_BOTH, "ap-northeast-3", "ap-southeast-3", "eu-central-2", "eu-south-1", "me-central-1")
