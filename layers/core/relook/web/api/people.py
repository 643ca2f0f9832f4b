from fastapi import APIRouter

from relook.admin import people
from relook.admin.people import NewPerson, PersonChanges
from relook.web.context import BackendDep, CallerDep, PathId
from relook.web.shapes.people import InvitationOut, PersonOut

router = APIRouter(prefix="/people", tags=["access"])


@router.get("")
def list_people(backend: BackendDep, caller: CallerDep) -> list[PersonOut]:
    return [PersonOut.of(backend, person) for person in people.list_people(backend, caller)]


@router.post("", status_code=201)
def invite(backend: BackendDep, caller: CallerDep, new: NewPerson) -> InvitationOut:
    return InvitationOut.of(backend, people.invite(backend, caller, new))


@router.patch("/{person_id}")
def change_person(backend: BackendDep, caller: CallerDep, person_id: PathId, changes: PersonChanges) -> PersonOut:
    return PersonOut.of(backend, people.change_person(backend, caller, person_id, changes))


@router.post("/{person_id}/link")
def renew_link(backend: BackendDep, caller: CallerDep, person_id: PathId) -> InvitationOut:
    """A new link, which also lets a revoked person back in. Every earlier link, key and cookie of theirs ends."""
    return InvitationOut.of(backend, people.renew_link(backend, caller, person_id))


@router.post("/{person_id}/revoke")
def revoke(backend: BackendDep, caller: CallerDep, person_id: PathId) -> PersonOut:
    """Ends every link, key and cookie that the person holds."""
    return PersonOut.of(backend, people.revoke(backend, caller, person_id))
