"""The JSON of `scan --json`, as a file."""

from functools import partial

from catalog_gui.exports.catalog_json import catalog_json, dataset_json
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import json_bytes


def render(request: Request) -> Rendering:
    datasets, _ = yield from each_dataset(request.catalog, partial(dataset_json, request.catalog))
    return Rendered(json_bytes(catalog_json(request.catalog, datasets)))
