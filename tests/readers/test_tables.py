from datetime import UTC, datetime

import pytest

from personagraph.errors import InputError, OptionError

SAID = [("Ana", "Hi, I'm a nurse."), ("Tom", "Oh.")]


@pytest.mark.parametrize(
    "table",
    [
        'speaker,text\nAna,"Hi, I\'m a nurse."\nTom,Oh.',
        "speaker,text\nAna,Hi, I'm a nurse.\nTom,Oh.",
        'Speaker, Text\nAna, "Hi, I\'m a nurse."\nTom, Oh.',
        "sep=;\nMESSAGE ;Sender Name ;\nHi, I'm a nurse.;Ana;\n;;\nOh.;Tom;\n;;",
        "Chat export\nExported: today\n\nfrom\tto\tbody\nAna\tTom\tHi, I'm a nurse.\n  \nTom\tAna\tOh.",
        "Absender|Nachricht\nAna|Hi, I'm a nurse.\nAbsender|Nachricht\nTom|Oh.",
        "name;speaker;text;comment\na.wav;Ana;Hi, I'm a nurse.;x\nb.wav;Tom;Oh.",
        "speaker_id;utterance\nAna;Hi, I'm a nurse.\nTom;Oh.",
        "time;who;text\n2026-03-14 09:31;Tom;Oh.\n2026-03-14 09:30;Ana;Hi, I'm a nurse.",
    ],
)
def test_ways_to_save_a_table(table, said_in):
    assert said_in(table) == SAID


def test_a_quote_mark_in_unquoted_tsv_is_text(said_in):
    assert said_in('speaker\ttext\nAna\t"No" I said\nTom\t"Oh') == [("Ana", '"No" I said'), ("Tom", '"Oh')]


def test_ids_that_pandas_wrote_as_floats_still_link(turns_in):
    question, answer = turns_in("id,who,text,reply_to\n1,Ana,Hi,\n2,Tom,Oh,1.0")
    assert answer.reply_to == question.id == "1"


def test_rows_go_to_their_conversations(conversations_in):
    table = "Conversation ID,role,content\na,system,Be kind\na,user,One\nb,human,Two\na,bot,Three"
    assert {chat.id: [(turn.speaker, turn.text) for turn in chat.turns] for chat in conversations_in(table)} == {
        "a": [("user", "One"), ("assistant", "Three")],
        "b": [("user", "Two")],
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b\nAna,Hi", "columns 'a', 'b'.*--column speaker=NAME --column text=NAME"),
        ("speaker,text,message\nAna,Hi,Ho", "'text' or 'message'.*--column text=NAME"),
        ('speaker,text\nAna,Hi\nTom,"Oh\nAna,Bye', "line 3.*quote"),
        ("text,speaker\nHi, there,Ana", "line 2 has 3 cells for 2 columns"),
        ("speaker,text\n", "no turn found"),
    ],
)
def test_an_unclear_table_is_explained(table, message, said_in):
    with pytest.raises(InputError, match=message):
        said_in(table, "chat.csv")


def test_columns_can_be_chosen(said_in):
    rows = "Ana;Hi, I'm a nurse.;x\nTom;Oh.;x"
    assert said_in(f"Wer;Was;text\n{rows}", columns={"speaker": "wer", "text": "Was"}) == SAID
    assert said_in(rows, columns={"speaker": "1", "text": "2"}) == SAID
    with pytest.raises(InputError, match="no column 'Wie'"):
        said_in(f"speaker;text;x\n{rows}", columns={"time": "Wie"})
    with pytest.raises(OptionError, match="unknown field"):
        said_in(rows, columns={"mood": "x"})


@pytest.mark.parametrize(
    "time",
    [
        *["2026-03-14T21:30:00Z", "2026-03-14 22:30:00+0100", "2026/03/14 21:30", "2026-03-14 21:30:00 UTC"],
        *["14/03/2026 21:30", "3/14/26 9:30 PM", "14.03.2026 21.30", "14-03-2026 16:30 EST", "2026年3月14日 下午9:30"],
        *["14 Mar 2026 21:30", "March 14, 2026 at 9:30pm", "Sat, 14 Mar 2026 21:30:00 +0000", "14-Mar-26 21:30"],
        *["1773523800", "1773523800000", "46095.895833333", "46095,895833333", "Sat Mar 14 2026 23:30:00 GMT+0200"],
    ],
)
def test_spellings_of_a_time(time, turns_in, log):
    (turn,) = turns_in(f"speaker;text;timestamp\nAna;Hi;{time}")
    assert (turn.time, log.warnings) == (datetime(2026, 3, 14, 21, 30, tzinfo=UTC), [])


def test_date_and_time_columns_join_in_the_given_zone(turns_in):
    (turn,) = turns_in("Date,Time,Name,Text\n14/07/2026,09:30,Ana,Hi", timezone="Europe/Lisbon")
    assert turn.time == datetime(2026, 7, 14, 8, 30, tzinfo=UTC)


@pytest.mark.parametrize("offset", ["00:01:02", "1:02", "12.5", "0"])
def test_an_offset_is_not_a_date(offset, turns_in, log):
    assert (turns_in(f"speaker,text,time\nAna,Hi,{offset}")[0].time, log.warnings) == (None, [])


@pytest.mark.parametrize("time", ["soon", "14 March", "31/02/2026", "2026-03-14 25:00", "20261399"])
def test_an_unreadable_time_is_named(time, turns_in, log):
    assert turns_in(f"speaker,text,time\nAna,Hi,{time}")[0].time is None
    assert time in log.warnings[0]


def test_one_date_settles_the_order_for_the_whole_file(turns_in, log):
    turns = turns_in("chat id,speaker,text,date\na,Ana,Hi,02/03/2026\nb,Ana,Hi,02/13/2026")
    assert ([turn.time.month for turn in turns], log.warnings) == ([2, 2], [])


def test_dates_that_cannot_tell_name_the_option(turns_in, log):
    table = "speaker,text,date\nAna,Hi,02/03/2026\nTom,Oh,02/04/2026"
    assert [turn.time.month for turn in turns_in(table, date_order="dmy")] == [3, 4]
    assert not log.warnings
    assert [turn.time.month for turn in turns_in(table)] == [2, 2]
    assert "--date-order" in log.warnings[0]


def test_an_offset_can_be_the_zone(turns_in):
    assert turns_in("who,text,time\nAna,Hi,2026-03-14 09:30", timezone="UTC+2")[0].time.hour == 7


@pytest.mark.parametrize("time", ["14:30:05.123", "16:30:05+02:00", "2:30:05.123 PM"])
def test_a_precise_time_keeps_the_date_beside_it(turns_in, time):
    [turn] = turns_in(f"date,time,speaker,text\n2026-03-02,{time},Ana,Hi\n")
    assert f"{turn.time:%F %T}" == "2026-03-02 14:30:05"
