"""What `ligui doctor` says about models. No request is sent."""

from ligui.core.checks import Check
from ligui.core.errors import MissingCredential, UsageError
from ligui.models.choice import open_model
from ligui.store.credentials import credentials_path, others_can_read


def checks() -> list[Check]:
    try:
        client = open_model()
    except MissingCredential as error:
        detail, _, mend = str(error).partition(". ")
        return [Check("Model", False, f"{detail}; only an agent needs one", mend, optional=True)]
    except UsageError as error:
        return [Check("Model", False, str(error), "Correct that setting, then run: ligui models")]
    found = [Check("Model", True, f"{client.name}; to try it, run: ligui models test")]
    if others_can_read():
        found.append(Check("Saved keys", False, "other users can read them", f'chmod 600 "{credentials_path()}"'))
    return found
