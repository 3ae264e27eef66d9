from datetime import UTC, datetime

import pytest


@pytest.mark.parametrize(
    "header",
    [
        *["3/14/26, 9:30\u202fPM - ", "14/03/2026 21:30 - ", "14.03.26, 21:30 - ", "14-03-2026 21:30 - "],
        *["14/3/26, 9:30 p.\xa0m. - ", "2026-03-14, 21 h 30 - ", "14/03/2026 à 21:30 - ", "14.3.2026 klo 21.30 - "],
        *[
            "2026/3/14 晚上9:30 - ",
            "2026. 3. 14. 오후 9:30 - ",
            "١٤\u200f/٣\u200f/٢٠٢٦، ٩:٣٠ م - ",
            "14.03.26, 9:30 abends - ",
        ],
        *["[14/03/2026, 21:30:00] ", "[14.03.26 21.30.00] ", "[2026/3/14 下午9:30:00] ", "[21:30, 14/03/2026] "],
        "14/03/2026 9:30 da noite - ",
    ],
)
def test_whatsapp_locales(header, turns_in):
    (turn,) = turns_in(f"{header}Ana: Hi: there\n")
    assert (turn.speaker, turn.text, turn.time) == ("Ana", "Hi: there", datetime(2026, 3, 14, 21, 30, tzinfo=UTC))


def test_whatsapp_midnight_and_noon(turns_in):
    turns = turns_in("3/14/26, 12:05 AM - Ana: a\n3/14/26, 12:05 PM - Meta AI: b")
    assert [(turn.time.hour, turn.role) for turn in turns] == [(0, "person"), (12, "assistant")]


@pytest.mark.parametrize(
    "line", ["20/03/2026, 09:00 - 17:00", "20/03/2026, 09:00 - dentist", "20/3/26 9.00 - dentist", "Tom: see you"]
)
def test_whatsapp_lines_that_look_like_a_new_message(line, said_in):
    chat = f"14/03/2026, 09:30 - Ana: Plans\n{line}\n14/03/2026, 09:31 - Tom: Ok"
    assert said_in(chat) == [("Ana", f"Plans\n{line}"), ("Tom", "Ok")]


def test_whatsapp_copied_messages_are_quoted(said_in):
    copied = "[12/03, 18:02] Priya: I am a pilot.\nI love it."
    assert said_in(f"14/03/2026, 09:30 - Ana: {copied}") == [
        ("Ana", "> [12/03, 18:02] Priya: I am a pilot.\n> I love it.")
    ]


@pytest.mark.parametrize(
    "text", ["<3 you", "see example.com (good site)", "that was omitted", "I deleted this message"]
)
def test_whatsapp_words_are_not_taken_for_placeholders(text, said_in):
    assert said_in(f"14/03/2026, 09:30 - Ana: {text}") == [("Ana", text)]


def test_whatsapp_zip_leaves_attachments_alone(conversations_in, zipped):
    export = zipped({"_chat.txt": "[14/03/2026, 09:30:00] Ana: Hi", "00000003-play.txt": "Hamlet: I am a prince."})
    assert [conversation.id for conversation in conversations_in(export, "Ana.zip")] == ["Ana/_chat"]


def telegram_message(sender, sender_id, text):
    return {"type": "message", "date": "2026-03-14T09:30:00", "from": sender, "from_id": sender_id, "text": text}


def test_telegram_account_with_namesakes_a_bot_and_a_quote(turns_in):
    quote = [{"type": "blockquote", "text": "I am a pilot.\nTruly."}, "Wow."]
    group = [telegram_message("Tom", "user1", "Hi"), telegram_message("Tom", "user2", quote)]
    with_bot = [telegram_message("Tom", "user2", "Hi"), telegram_message("Weather", "user9", "Rain")]
    account = {
        "about": "An export",
        "contacts": {"list": [{"first_name": "Tom"}]},
        "chats": {"about": "Chats", "list": [{"id": 5, "messages": group}, {"id": 6, "messages": []}]},
        "left_chats": {"list": [{"id": 9, "type": "bot_chat", "messages": with_bot}]},
    }
    assert [(turn.speaker, turn.role, turn.text) for turn in turns_in(account)] == [
        ("Tom", "person", "Hi"),
        ("Tom (2)", "person", "> I am a pilot.\n> Truly.\nWow."),
        ("Tom (2)", "person", "Hi"),
        ("Weather", "assistant", "Rain"),
    ]


def test_discord_bots_namesakes_and_long_quotes(turns_in):
    messages = [
        {"content": "Look\n>>> I am a pilot.\nTruly.", "author": {"id": "1", "name": "Tom", "isBot": False}},
        {"content": "Beep", "type": "20", "author": {"id": "2", "name": "Tom", "isBot": True}},
    ]
    assert [(turn.speaker, turn.role, turn.text) for turn in turns_in({"messages": messages})] == [
        ("Tom", "person", "Look\n> I am a pilot.\n> Truly."),
        ("Tom (2)", "assistant", "Beep"),
    ]


def slack_message(user, ts, text, **more):
    return {"type": "message", "user": user, "ts": f"{1773480600 + ts}.000100", "text": text, **more}


def test_slack_zip(turns_in, zipped, log):
    text = "<@U2> <#C1> <!here> <https://example.com|the menu> &amp;lt; :tada::+1::skin-tone-2: :ours: 1:100:2"
    users = [{"id": "U1", "name": "Tom"}, {"id": "U2", "name": "Tom"}, {"id": "U3", "name": "Hal", "is_bot": True}]
    export = {
        "Team/bees/2026-03-15.json": [
            slack_message("U3", 4, "Beep"),
            slack_message("U9", 5, "&gt; I am a pilot.\nWow", user_profile={"real_name": "Guest"}),
            slack_message("U9", 6, "Bye"),
            slack_message(None, 7, "Build passed", subtype="bot_message"),
        ],
        "Team/bees/2026-03-14.json": [slack_message("U1", 1, text), slack_message("U2", 2, "Hi")],
        "Team/quiet/2026-03-14.json": [],
        "Team/users.json": users,
        "Team/channels.json": [{"id": "C1", "name": "bees"}],
    }
    assert [(turn.speaker, turn.role, turn.text) for turn in turns_in(zipped(export))] == [
        ("Tom", "person", "@Tom #bees @here the menu &lt; 🎉👍 :ours: 1:100:2"),
        ("Tom (2)", "person", "Hi"),
        ("Hal", "assistant", "Beep"),
        ("Guest", "person", "> I am a pilot.\nWow"),
        ("Guest", "person", "Bye"),
    ]
    assert log.skipped["post by an integration"] == 1


def test_a_slack_day_on_its_own(said_in):
    assert said_in([slack_message("U1", 1, "Hi", user_profile={"display_name": "Ana"})]) == [("Ana", "Hi")]


def test_a_slack_reply_answers_the_latest_message_of_its_thread(turns_in):
    root = slack_message("U1", 1, "Who is vegan?")
    replies = [slack_message("U2", at, text, thread_ts=root["ts"]) for at, text in {2: "Got kids?", 4: "Yes"}.items()]
    first, question, _, answer = turns_in([root, *replies, slack_message("U3", 3, "Lunch?")])
    assert (question.reply_to, answer.reply_to) == (first.id, question.id)
