"""Recording, with a real pointer and keyboard on a virtual screen."""

import json
import os
import subprocess
import time
from pathlib import Path

from tests.browser.shop import PASSWORD, TOKEN, leaks

# Each page tells the server where its controls are on the screen, once the last input has had its effect.
TELL = """\
    function tell(name) {
      const places = {};
      for (const element of document.querySelectorAll("[data-at]")) {
        const box = element.getBoundingClientRect();
        const top = screenY + outerHeight - innerHeight;
        const middle = [screenX + box.x + box.width / 2, top + box.y + box.height / 2];
        places[element.dataset.at] = middle.map(Math.round);
      }
      fetch("/told/" + name, { method: "POST", body: JSON.stringify(places) });
    }
    const whenShown = (name) => setTimeout(() => requestAnimationFrame(() => tell(name)), 1000);
    """
STYLE = '<!doctype html><style>input, button { padding: 30px }</style><script src="tell.js"></script>'
PAGES = {
    "tell.js": TELL,
    "index.html": STYLE
    + """
        <form><label>Password <input type="password" data-at="password"></label><button>Log in</button></form>
        <script>
          document.forms[0].onsubmit = async (event) => {
            event.preventDefault();
            await fetch("/login", { method: "POST", body: event.target[0].value });
            location = "cart.html";
          };
          whenShown("login");
        </script>
        """,
    "cart.html": STYLE
    + """
        <label>Note <input data-at="note"></label> <label>API key <input data-at="key"></label>
        <ul><li>Milk <button>Remove</button><li>Tea <button data-at="tea"><b>Remove</b></button></ul>
        <script src="cart.js"></script>
        """,
    "cart.js": """\
        document.querySelector("[data-at=tea]").onclick = async (event) => {
          event.currentTarget.parentNode.remove();
          const { ok } = await fetch("/me", { method: "POST", body: "" });
          whenShown("removed");
          if (ok) document.body.append(undefined.total);
        };
        whenShown("cart");
        """,
}


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, capture_output=True)


def told(site, name):
    deadline = time.monotonic() + 300
    while not (bodies := [body for path, body in site.posted if path == f"/told/{name}"]):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return json.loads(bodies[0])


def test_what_the_user_shows_is_saved_without_secrets_and_replays_logged_in(project, driver, site, screen):
    project.commit(PAGES)
    project.ok("start", "--title", "Remove", "--symptom", "No total is shown")
    record = ["browse", site.url, "--record", "steps.json"]
    assert project.inquest(*record, "--wait", "0")["status"] == "recording"
    project.ok("checkpoint", "--type", "human-action", "--ask", "Show the bug, and close the window")

    xdotool("mousemove", *told(site, "login")["password"], "click", "1", "type", PASSWORD)
    xdotool("key", "Return")
    places = told(site, "cart")
    xdotool("mousemove", *places["note"], "click", "1", "type", "no sugar")
    xdotool("mousemove", *places["key"], "click", "1", "type", TOKEN)
    xdotool("mousemove", *places["tea"], "click", "1")
    told(site, "removed")
    xdotool("key", "ctrl+w")

    seen = project.ok(*record, changes_files=True)
    assert [(error["file"], error["line"]) for error in seen["errors"]] == [("cart.js", 5)]
    saved = json.loads(project.read("steps.json"))
    assert saved["login"]["steps"] == [
        {"fill": "Password", "text": "{env:BROWSE_PASSWORD}", "role": "textbox"},
        {"press": "Enter", "on": "Password", "role": "textbox"},
    ]
    assert saved["steps"] == [
        {"fill": "Note", "text": "no sugar", "role": "textbox"},
        {"fill": "API key", "text": "{env:BROWSE_API_KEY}", "role": "textbox"},
        {"click": "Remove", "role": "button", "near": "Tea"},
    ]
    assert ("/login", PASSWORD) in site.posted and leaks(seen.out, project.root) == []
    (login,) = Path(os.environ["INQUEST_HOME"], "logins").iterdir()
    assert login.stat().st_mode & 0o077 == 0 and PASSWORD not in login.read_text()

    checks = ["--step", '{"expect_request": "POST /me", "status": 200}', "--expect-gone", "Tea"]
    again = project.inquest(
        "browse", site.url, "--steps", "steps.json", *checks, env={"BROWSE_API_KEY": TOKEN}
    )
    assert [step["status"] for step in again["steps"]] == ["ok"] * 5
    project.ok("abandon", "--why", "Enough", "--recommend", "Nothing")
    assert not login.exists()
