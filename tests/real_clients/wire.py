"""Holds raw XML replies to botocore's models: every element's name, those of list items included, and every scalar.

It calls each Describe, Get and List action that needs no parameter, at the endpoint in AWS_ENDPOINT_URL.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import boto3
from botocore.exceptions import ClientError
from botocore.model import OperationModel

SERVICES = ["ec2", "elasticache", "iam", "rds", "redshift", "sts"]
ENVELOPE = {"requestId", "ResponseMetadata"}
SCALARS = {
    "boolean": r"true|false",
    "integer": r"-?\d+",
    "long": r"-?\d+",
    "timestamp": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z",
}


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def check(element: Element, shape: Any, path: str) -> Iterator[str | None]:
    """Yields a complaint or None for each element."""
    if shape.type_name == "structure":
        members = {it.serialization.get("name", name): it for name, it in shape.members.items()}
    elif shape.type_name == "list":
        members = {shape.member.serialization.get("name", "member"): shape.member}
    else:
        fits = re.fullmatch(SCALARS.get(shape.type_name, "(?s).*"), element.text or "")
        yield None if fits else f"{path} is no {shape.type_name}: {element.text}"
        return
    for child in element:
        name = name_of(child)
        if name in members:
            yield from check(child, members[name], f"{path}/{name}")
        elif name not in ENVELOPE:
            yield f"{path} has no {name}"


def check_service(service: str) -> Iterator[str | None]:
    client = boto3.client(service)
    replies: list[bytes] = []
    client.meta.events.register("after-call", lambda http_response, **_: replies.append(http_response.content))
    for method, action in client.meta.method_to_api_mapping.items():
        model: OperationModel = client.meta.service_model.operation_model(action)
        needs_parameters = model.input_shape is not None and model.input_shape.required_members
        if needs_parameters or not action.startswith(("Describe", "Get", "List")):
            continue
        try:
            getattr(client, method)()
        except ClientError:
            continue
        root = fromstring(replies[-1])
        result = next((child for child in root if name_of(child) == f"{action}Result"), root)
        yield from check(result, model.output_shape, action)


def main() -> None:
    results = [result for service in SERVICES for result in check_service(service)]
    if complaints := sorted(set(filter(None, results))):
        sys.exit("\n".join(complaints))
    print(len(results))


if __name__ == "__main__":
    main()
