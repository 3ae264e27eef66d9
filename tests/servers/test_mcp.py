import asyncio
import sys

from mcp import Client, StdioServerParameters

from personagraph import Extractor, Memory


async def use_every_tool(client):
    async def call(name, **arguments):
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(name, **arguments):
        result = await client.call_tool(name, arguments)
        assert result.is_error
        return result.content[0].text

    tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools} == {"add", "context", "facts", "remember", "forget", "export"}
    assert not any("user_id" in tool.input_schema.get("properties", {}) for tool in tools)
    [relation] = [tool.input_schema["properties"]["relation"] for tool in tools if tool.name == "remember"]
    assert {"diet", "shoe_size"} < set(relation["enum"])
    assert "shoe_size: their shoe size" in relation["description"]

    [denver] = (await call("add", messages=[{"role": "user", "content": "I live in Denver."}]))["added"]
    assert await call("facts", user_id="other") == {"result": [denver]}
    await call("remember", subject="user", relation="has_age", object="41")
    assert await call("context", query="weather", max_chars=40) == {"result": "[memory | user lives in Denver]"}
    assert (await call("export"))["user_id"] == "u"
    assert "Did you mean 'diet'" in await refusal("remember", subject="user", relation="diets", object="vegan")
    assert "give one of" in await refusal("forget")
    assert (await call("forget", fact_id=denver["id"]))["removed"] == [denver]


def test_the_sdk_client_uses_one_users_memory_over_stdio(tmp_path):
    file = str(tmp_path / "people.db")
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "personagraph", "mcp", "--user", "u", "--db", file]
    )

    async def session():
        async with Client(server) as client:
            await use_every_tool(client)

    with Memory(file, extractor=Extractor(relations={"shoe_size": "their shoe size"})) as memory:
        memory.remember("user", "diet", "vegan", user_id="other")
        asyncio.run(session())
        assert [[fact.object for fact in memory.facts(user_id=name)] for name in ("u", "other")] == [["41"], ["vegan"]]


def test_the_server_does_not_start_without_a_user(run, tmp_path):
    assert "user_id must be" in run("mcp", "--user", "", "--db", tmp_path / "people.db", status=1).stderr
