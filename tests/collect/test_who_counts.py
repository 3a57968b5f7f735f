"""Who is let in, and whose answers count."""

from collections import Counter
from urllib.parse import urlsplit

import pytest

from explorer import InputError
from explorer.analysis.approval import listing
from explorer.collect.asking import QuestionPicker
from explorer.collect.platforms import id_in_link, preview_id
from explorer.collect.records import Full, Refused
from tests.collect.taking_part import attentive, finish, send_sort

PROLIFIC = {"id_parameter": "PROLIFIC_PID", "completion_code": "C0DE", "quota": 2}
SONA_RETURN = "https://uni.test/webstudy_credit.aspx?experiment_id=1&credit_token=9a&survey_code="


def set_accurate(store):
    with store.database.transaction() as db:
        db.execute("UPDATE studies SET accurate = 1")


@pytest.mark.parametrize("limit", [{"places": 1}, {"total": 2}, {"target": 0.1}])
def test_whoever_a_platform_sends_can_finish(begin, limit):
    store, study, room = begin(**PROLIFIC, **limit)
    assert not store.collected(study.id).has_enough
    finish(room, room.join(study.join_code, "returned"))
    if study.setup.target:
        set_accurate(store)
    assert store.collected(study.id).has_enough
    *asked, last = finish(room, room.join(study.join_code, "replacement"))
    assert (len(asked), last.code) == (2, "C0DE")


def test_a_preview_gets_the_code_and_counts_for_nothing(begin):
    store, study, room = begin(**PROLIFIC, places=1)
    person = "5f" * 12
    for session in ("035orbpf1pk3", "0a1b2c3d4e5"):
        preview = id_in_link(study.setup, f"?PROLIFIC_PID={person}&STUDY_ID=s&SESSION_ID={session}")
        assert len(finish(room, room.join(study.join_code, preview))) == 3
    assert finish(room, room.join(study.join_code, preview_id()))[-1].code
    collected = store.collected(study.id)
    assert (len(collected.answers), collected.people, store.collected(study.id).has_enough) == (0, 0, False)
    assert collected.answers.notes == ("Left out: 3 previews.",)
    for session in ("0" * 24, "6a" * 12, ""):
        assert id_in_link(study.setup, f"PROLIFIC_PID={person}&SESSION_ID={session}") == person
    store.reject(study.id, preview, False)
    assert len(store.collected(study.id).answers) == 2


@pytest.mark.parametrize("limit", [{"places": 2}, {"total": 4}])
def test_a_rejection_takes_answers_out_and_can_be_taken_back(begin, limit):
    store, study, room = begin(quota=2, **limit)
    for _ in range(2):
        token = room.join(study.join_code)
        room.answer(token, room.turn(token).id, None)
        finish(room, token)
    before, changes = store.collected(study.id), store.changes(study.id)
    store.reject(study.id, "Participant_1")
    now = store.collected(study.id)
    assert now.answers.worker_ids == ("participant_2",) and (len(now.answers), now.people, now.skipped) == (
        2,
        1,
        1,
    )
    assert now.answers.notes == ("Left out: 1 person whom the host rejected.",)
    assert store.changes(study.id) > changes and not store.collected(study.id).has_enough
    assert store.people(study.id)[["left_out", "answers"]].to_numpy().tolist() == [["rejected", 2], ["", 2]]
    store.reject(study.id, "participant_1", False)
    after = store.collected(study.id).answers
    assert (
        after.to_frame().equals(before.answers.to_frame())
        and not after.notes
        and store.collected(study.id).has_enough
    )
    with pytest.raises(InputError, match="no participant"):
        store.reject(study.id, "nobody")


def test_the_picker_does_not_fit_a_rejected_persons_answers(begin):
    store, study, room = begin(3, quota=4)
    for _ in range(3):
        finish(room, room.join(study.join_code))
    store.reject(study.id, "participant_2")
    fitted = []

    def fit(answers, *_, **__):
        fitted.extend(answers.to_frame()["worker"])
        raise InputError("That is all that this test needs.")

    QuestionPicker(store, fit).prepare(study)
    assert Counter(fitted) == {"participant_1": 4, "participant_3": 4}


def test_a_replacement_gets_the_cards_of_a_rejected_sorter(begin):
    store, study, room = begin(kind="sort", cards=4)
    for number in range(4):
        if number == 3:
            store.reject(study.id, "participant_2")
        send_sort(room, room.join(study.join_code), lambda text: text[0])
    assert set(store.collected(study.id).answers.times_shown) == {1}


def test_stop_after_people_needs_no_quota_and_stops_nobody_who_is_in(begin):
    store, study, room = begin(places=2, consent="?")
    first, leaves = room.join(study.join_code), room.join(study.join_code)
    with pytest.raises(Full):
        room.join(study.join_code)
    room.agree(leaves, "consent", False)
    room.join(study.join_code)
    with pytest.raises(Full):
        room.agree(leaves, "declined")
    turn = room.agree(first, "consent")
    assert room.answer(first, turn.id, attentive(turn)).id
    assert store.set_limits(study.id, places=3).setup.places == 3
    assert room.agree(leaves, "declined").stage == "consent"


def test_a_raised_limit_lets_people_go_on_and_too_late_is_not_declined(begin):
    store, study, room = begin(total=2, places=9)
    early, late = room.join(study.join_code), room.join(study.join_code)
    assert finish(room, early)[-1].answered == 2
    with pytest.raises(Full):
        room.turn(late)
    assert store.people(study.id)["state"].tolist() == ["finished", "unfinished"]
    with pytest.raises(InputError, match="total"):
        store.set_limits(study.id, total=-1)
    assert store.set_limits(study.id, total=3).setup.places == 9
    assert room.turn(late).id and finish(room, early)[-1].answered == 3


@pytest.mark.parametrize(("target", "accurate"), [(None, True), (0.2, True), (0.05, False), (0, False)])
def test_a_stricter_target_is_not_yet_reached(begin, target, accurate):
    store, study, _ = begin(target=0.1)
    set_accurate(store)
    assert store.set_limits(study.id, places=5, target=target).accurate == accurate


def test_declining_can_be_taken_back_on_the_page_or_by_the_link(begin):
    _, study, room = begin(**PROLIFIC, consent="May we?")
    token = room.join(study.join_code, "p")
    assert room.agree(token, "consent", False).stage == "declined"
    assert room.agree(token, "declined").text == room.agree(token, "declined").text == "May we?"
    room.agree(token, "consent", False)
    again = room.join(study.join_code, "p")
    assert room.turn(again).stage == "consent"
    room.agree(again, "consent")
    assert finish(room, again)[-1].code and room.agree(again, "declined").code


@pytest.mark.parametrize(
    "sent",
    [
        "%SURVEY_CODE%",
        "%25SURVEY_CODE%25",
        "SURVEY_CODE",
        "{{%PROLIFIC_PID%}}",
        "%7B%7B%25PROLIFIC_PID%25%7D%7D",
        "%ACCOUNT_ID%",
        "${e://Field/id}",
        "XXXX",
        "YOUR_PLATFORMS_PLACEHOLDER",
    ],
)
def test_a_placeholder_is_no_id(begin, sent):
    store, study, room = begin(id_parameter="id")
    with pytest.raises(Refused, match="placeholder"):
        room.join(study.join_code, id_in_link(study.setup, f"?id={sent}"))
    assert store.people(study.id).empty


@pytest.mark.parametrize(
    ("setup", "ending"),
    [
        (PROLIFIC, "SESSION_ID={{%SESSION_ID%}}"),
        ({"id_parameter": "id", "quota": 1, "return_url": SONA_RETURN + "{id}"}, "?id=%SURVEY_CODE%"),
        ({"id_parameter": "worker"}, "?worker="),
    ],
)
def test_the_offered_address_lets_nobody_in_as_it_is(begin, setup, ending):
    _, study, room = begin(**setup)
    url = listing(study, "https://a.test/join/x")["Study URL"]
    assert url.endswith(ending)
    with pytest.raises(Refused, match="lacks your id"):
        room.join(study.join_code, id_in_link(study.setup, urlsplit(url).query))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (SONA_RETURN + "XXXX", "placeholder “XXXX”"),
        (SONA_RETURN + "%SURVEY_CODE%", "placeholder “%SURVEY_CODE%”"),
        (SONA_RETURN + "[id]", "placeholder"),
        (SONA_RETURN + "%7Bid%7D", "placeholder"),
        (SONA_RETURN + "{code}", "SONA gives credit"),
        (SONA_RETURN, "SONA gives credit"),
        ("https://a.test/done/{{%PROLIFIC_PID%}}", "placeholder"),
        ("https://a.test/done/{ID}", "placeholder"),
    ],
)
def test_a_return_address_that_would_credit_nobody_is_refused(begin, url, cause):
    with pytest.raises(InputError, match=cause):
        begin(id_parameter="id", quota=1, return_url=url)


def test_a_return_address_may_hold_another_address(begin):
    url = "https://a.test/worker_id/{id}?next=https%3A%2F%2Fb.test%2F&cc={code}"
    assert begin(**PROLIFIC, return_url=url)[1].setup.return_url == url
