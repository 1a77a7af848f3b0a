"""What `ligui doctor` says of skills."""

from ligui.core.checks import Check
from ligui.tools.skills.catalogue import Catalogue


def checks() -> list[Check]:
    listing = Catalogue().scan()
    detail = " ".join([f"{len(listing.skills)} found.", *listing.problems])
    return [Check("Skills", not listing.problems, detail, optional=True)]
