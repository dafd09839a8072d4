from click.testing import CliRunner

from app.cli.main import main


def test_a_key_is_printed_alone_listed_and_revoked(site, ann):
    key = site.cli("keys", "create", "backend", "--scope", "users", "admin").stdout
    backend = site.client(key.removesuffix("\n"), {"Wrenfeed-User": "@ann"})
    assert backend.profile()["id"] == ann.id
    assert site.cli("keys", "list").stdout.splitlines()[1].split()[:3] == ["backend", "admin", "users"]
    assert "exists" in site.cli("keys", "create", "backend", "--scope", "users", expect=1).stderr

    site.cli("keys", "revoke", "backend")

    backend.get("/v1/me", expect=401)
    assert "No key is named" in site.cli("keys", "revoke", "backend", expect=1).stderr


def test_a_user_is_created_granted_a_role_and_given_a_new_password(site):
    def sign_in(password, **options):
        return site.anonymous.post("/v1/tokens", {"username": "root", "password": password}, **options)

    password = site.cli("users", "create", "root").stdout.strip()
    root = site.client(sign_in(password)["token"])
    root.get("/v1/admin/settings", expect=403)
    site.cli("users", "grant", "@ROOT", "admin")
    assert root.profile()["roles"] == ["admin"]
    root.get("/v1/admin/settings")
    site.cli("users", "grant", "root", "admin", "--revoke")
    root.get("/v1/admin/settings", expect=403)

    assert site.cli("users", "reset-password", "root", "--password-stdin", input="battery staple\r\n").stdout == ""

    root.get("/v1/me", expect=401)
    sign_in(password, expect=401)
    sign_in("battery staple")
    assert "no such user" in site.cli("users", "grant", "nobody", "admin", expect=1).stderr


def test_jobs_are_run_and_listed(site):
    def listed():
        return next(line for line in site.cli("jobs", "list").stdout.splitlines() if line.startswith("prune"))

    assert "never" in listed()
    site.cli("jobs", "run", "prune", "--at", "2015-02-23T18:45:00Z")
    assert "forgot 0" in listed()
    assert "purge" in site.cli("jobs", "run", "nothing", expect=1).stderr
    assert "between 1970 and now" in site.cli("jobs", "run", "prune", "--at", "2999-01-01", expect=1).stderr


def test_a_command_says_what_to_do_without_stores_or_with_a_bad_setting(tmp_path):
    def run(**env):
        return CliRunner().invoke(main, ["migrate"], env={"WRENFEED_HOME": str(tmp_path), **env}).stderr

    assert "No `wrenfeed up` is running" in run()
    assert "WRENFEED_PORT" in run(WRENFEED_PORT="eighty")
