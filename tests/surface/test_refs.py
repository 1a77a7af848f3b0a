from ligui.core.elements import Element, Place
from ligui.surface.protocol import Snapshot
from ligui.surface.refs import Refs


def test_a_ref_follows_its_element_and_never_passes_to_another():
    refs = Refs()

    def ref_of(name, value=None, window="1"):
        snapshot = Snapshot(Place(window), [Element("row", name, value, key="first row")])
        refs.assign(snapshot)
        return snapshot.elements[0].ref

    ada = ref_of("Ada")
    assert ref_of("Ada", "edited") == ada
    assert len({ada, ref_of("Bo"), ref_of("Ada", window="2")}) == 3
    assert refs.place_of(ada) == Place("1") and refs.place_of("e99") is None
