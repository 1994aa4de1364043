import pytest

from tests.memory.facts.judging import finding
from tests.memory.facts.repos import SHOP

SOURCES = {
    "a.py": '''"""import docstring"""
import os.path, json as j
from .models import Cart
# import comment
NOTE = "import string; os.environ['IN_STRING']"
KEY = os.getenv("PY_KEY")
class Store:
    limit: int = 5
    async def save(self):
        self.saved = local = os.environ["PY_URL"]
''',
    "a.ts": """import express, { Router } from "express";
import type { User } from "./user.js";
export * from "@acme/shared";
const fs = require("node:fs"); /* import comment from "comment" */
const { TS_ONE } = process.env, port = process.env.TS_PORT;
export const handle = async () => import("lazy");
export interface Shape { area(): number }
class Store { save() {} }
""",
    "a.jsx": "import React from 'react'\n// process.env.COMMENT\n"
    "exports.render = () => <b>{process.env['JS_KEY']}</b>\n",
    "a.go": """package a
import (
    "net/http"
    // "comment"
    pg "github.com/jackc/pgx/v5"
)
const Limit = 5
const mode = "GO_MODE"
type Store struct{ Size int }
func (s *Store) Save() { os.Getenv("GO_KEY"); os.LookupEnv("GO_URL"); os.Getenv(mode) }
""",
    "a.rs": """use std::{collections::HashMap, env};
use tokio::sync::Mutex as Lock;
/// use comment;
pub struct Store<T>(T);
impl<T> Store<T> {
    pub fn save(&self) { env::var("RS_KEY"); env!("RS_URL"); serde_json::to_string(1); }
}
macro_rules! shout { () => {} }
""",
    "A.java": """import java.util.List;
import static org.junit.Assert.*;
/** import comment; */
class Store { static final int LIMIT = 5; void save() { System.getenv("JAVA_KEY"); } }
""",
}
SHOWN = {
    "a.py": "import os, import os.path, import json, import models.Cart, env PY_KEY, env PY_URL, "
    "symbol Store, symbol Store.save, symbol save(), symbol Store.limit, symbol Store.saved",
    "a.ts": "import express, import Router, import ./user, import @acme/shared, import fs, "
    "import lazy, env TS_ONE, env TS_PORT, symbol handle, symbol Shape, symbol Store.save",
    "a.jsx": "import react, env JS_KEY, symbol render",
    "a.go": "import net/http, import pgx, import github.com/jackc/pgx, env GO_KEY, env GO_URL, "
    "env GO_MODE, symbol Limit, symbol Store.Save, symbol Store.Size",
    "a.rs": "import std::collections::HashMap, import tokio, import serde_json, env RS_KEY, "
    "env RS_URL, symbol Store::save, symbol shout",
    "A.java": "import java.util.List, import org.junit, env JAVA_KEY, symbol Store.LIMIT, "
    "symbol Store#save",
}
MANIFESTS = {
    "pyproject.toml": '[project]\ndependencies = [\n  "Left_Pad[x]>=1",\n  # "gone",\n]',
    "groups/pyproject.toml": "[dependency-groups]\ndev = [\"left-pad; python_version < '4'\"]",
    "sub/pyproject.toml": '[tool.poetry.group.dev.dependencies]\nleft-pad = "^1"\n# gone = "1"',
    "requirements/dev.txt": "\ufeffleft.pad==1 ; python_version>'3'\r\n# gone\r\n-r other.txt\r\n",
    "setup.cfg": "[options]\ninstall_requires =\n  left-pad\n  # gone\n",
    "setup.py": "setup(install_requires=['left-pad>=1'])  # gone",
    "Pipfile": '[packages]\nleft-pad = "*"',
    "package.json": '{"description": "gone", "devDependencies": {"left-pad": "1"}}',
    "go.mod": "module m\nrequire (\n\texample.com/x/left-pad/v2 v2.0.0\n\t// a.b/gone v1.0.0\n)",
    "Cargo.toml": '[target.x.dependencies]\nleft_pad = { version = "1" }\n# gone = "1"',
    "pom.xml": "<project><dependency><groupId>g</groupId><artifactId>left-pad</artifactId>"
    "</dependency><!-- <dependency><artifactId>gone</artifactId></dependency> --></project>",
    "build.gradle.kts": 'dependencies {\n implementation("g:left-pad:1")\n // api("g:gone:1")\n}',
}


@pytest.mark.parametrize("path", SHOWN)
def test_each_language_shows_its_imports_symbols_and_variables(path):
    anchors = [each.split() for each in SHOWN[path].split(", ")]
    assert [a for a in anchors if finding(SOURCES, *a, path).result != "holds"] == []


@pytest.mark.parametrize(
    "anchor",
    [
        "import comment",
        "import docstring",
        "import string",
        "env COMMENT",
        "symbol local",
        "text comment",
        "import express a.py",
        "symbol Store.missing",
        "symbol Cart a.py",
        "symbol fs a.ts",
        "import os gone.py",
        "file b.py",
    ],
)
def test_what_is_only_in_a_comment_or_elsewhere_is_contradicted(anchor):
    assert finding(SOURCES, *anchor.split()).result == "contradicted"


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_manifest_shows_what_it_declares_and_not_what_it_comments_out(path):
    files = {path: MANIFESTS[path]}
    assert finding(files, "package", "left-pad").result == "holds"
    assert finding(files, "package", "gone").result == "contradicted"


def test_a_finding_names_the_file_and_line():
    found = finding(SHOP, "env", "PAY_URL")
    assert (found.file, found.line) == ("shop/gateway.py", 9)


@pytest.mark.parametrize(
    ("scope", "result"),
    [
        ("shop", "holds"),
        ("./shop/", "holds"),
        ("**/*.{py,pyi}", "holds"),
        ("*.py", "holds"),
        ("scripts", "contradicted"),
        ("sho", "contradicted"),
    ],
)
def test_a_scope_is_a_file_a_folder_or_a_glob(scope, result):
    assert finding(SHOP, "import", "httpx", scope).result == result


def test_an_absent_anchor_holds_only_while_the_thing_is_absent_and_its_file_is_not():
    def result(value, scope):
        return finding(SHOP, "import", value, scope, absent=True).result

    assert result("httpx", "shop/orders.py") == "holds"
    assert result("httpx", "shop") == result("httpx", "shop/gone.py") == "contradicted"


@pytest.mark.parametrize(
    ("files", "anchor"),
    [
        ({"a.py": "def (:\n"}, "import httpx a.py"),
        ({"a.py": "import httpx".encode("utf-16")}, "import httpx"),
        ({"package.json": '{"dependencies": {'}, "package react"),
        ({"a.rb": "require 'redis'"}, "import redis"),
        ({"a.py": "import celery"}, "package celery"),
        ({"a.py": "from starlette.requests import Request"}, "import requests"),
        ({"a.py": 'NAME = "TOKEN"\nsettings[NAME]'}, "env TOKEN"),
        ({"A.java": "import java.util.*;"}, "import java.util.List"),
        ({"README.md": "Uses a queue"}, "text queue README.md"),
        ({"vendor/a.py": "import httpx"}, "import httpx"),
        ({"requirements.txt": "django==4.2"}, "package django==5.2"),
    ],
)
def test_what_cannot_be_decided_is_unknown(files, anchor):
    assert finding(files, *anchor.split()).result == "unknown"


def test_text_may_be_spaced_otherwise_but_a_number_must_be_whole():
    assert finding(SHOP, "text", "TIMEOUT=30").result == "holds"
    assert finding(SHOP, "text", "TIMEOUT = 3").result == "contradicted"
