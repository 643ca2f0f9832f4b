"""The pages for administration: people and webhooks."""

from fastapi import APIRouter, Request, Response

from relook.admin.records import DeliveryStatus
from relook.assets.search import list_sites
from relook.platform.paging import Window
from relook.platform.records.events import Topic
from relook.web.admin import api
from relook.web.dependencies import BackendDep, CallerDep, PagingDep, PathId
from relook.web.rendering import render

router = APIRouter()


@router.get("/people")
def people_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    return render(request, "people", people=api.list_people(backend, caller))


@router.get("/webhooks")
def webhooks_page(request: Request, backend: BackendDep, caller: CallerDep) -> Response:
    webhooks = api.list_webhooks(backend, caller)
    latest = {each.id: api.list_deliveries(backend, caller, each.id, Window(limit=1)).items for each in webhooks}
    sites = [site.name for site in list_sites(backend, caller) if site.name]
    return render(request, "webhooks", webhooks=webhooks, latest=latest, topics=list(Topic), sites=sites)


@router.get("/webhooks/{webhook_id}")
def webhook_page(
    request: Request,
    backend: BackendDep,
    caller: CallerDep,
    webhook_id: PathId,
    window: PagingDep,
    status: DeliveryStatus | None = None,
) -> Response:
    webhook = api.get_webhook(backend, caller, webhook_id)
    deliveries = api.list_deliveries(backend, caller, webhook_id, window, status)
    return render(request, "webhook", webhook=webhook, deliveries=deliveries, status=status)
