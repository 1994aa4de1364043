"""Well-known libraries. Their absence from a repository is evidence, unlike that of Jira."""

import re

_DISTINCTIVE = """
    aiohttp aiosqlite alembic anyio apscheduler argon2 asyncpg authlib bcrypt beautifulsoup
    beautifulsoup4 boto3 botocore bs4 celery cherrypy cython dask django dramatiq fastapi flask
    gevent graphene grpcio h11 httpcore httpx huey jinja jinja2 jsonschema keras langchain
    langgraph loguru lxml matplotlib mongoengine msgpack msgspec networkx nltk numba numpy opencv
    openpyxl orjson pandas paramiko peewee pika plotly polars psycopg psycopg2 pyarrow pydantic
    pygments pyjwt pymongo pymysql pyspark pytest pytorch pytz pyyaml reportlab rq sanic
    scikit-learn scipy scrapy seaborn simplejson sklearn spacy sqlalchemy sqlite3 sqlmodel starlette
    streamlit structlog sympy tensorflow tqdm typer ujson urllib3 uvloop werkzeug xgboost
    angular apollo axios bullmq cheerio d3 date-fns dayjs dotenv esbuild fastify formik immer
    jquery jsonwebtoken knex koa lodash luxon mobx mongoose nestjs next.js nextjs nuxt pino preact
    prisma puppeteer ramda redux rxjs sequelize socket.io styled-components svelte tailwind
    tailwindcss typeorm vite vitest vue vue.js webpack winston yargs zod zustand
    gorm logrus pgx sqlx zerolog testify
    actix actix-web anyhow async-std axum bincode chrono crossbeam itertools reqwest rusqlite
    rustls serde serde_json structopt thiserror tokio
    assertj dropwizard gson guava guice hibernate jackson jooq junit log4j logback lombok micronaut
    mockito mybatis netty okhttp quarkus rxjava slf4j
"""
# These are also ordinary words, so they name a library only where a library is expected.
_ORDINARY = """
    arrow attrs bottle chai chalk chi clap click cobra commander diesel echo express falcon fiber
    gin hyper jest marshmallow mocha moment pillow pyramid rayon react requests retrofit rich rocket
    spring tenacity torch tornado tracing trio twisted underscore viper warp yup zap
"""
# Names for one library: as a product, as a package and as a module.
_SAME = """
    pyyaml yaml, pillow pil, beautifulsoup beautifulsoup4 bs4, scikit-learn sklearn, pyjwt jwt,
    opencv opencv-python cv2, pytorch torch, python-dateutil dateutil, python-dotenv dotenv,
    attrs attr, grpcio grpc, jinja jinja2, protobuf google.protobuf, next.js nextjs next,
    vue.js vue, tailwind tailwindcss, nestjs @nestjs, angular @angular, apollo @apollo,
    djangorestframework rest_framework drf, psycopg2-binary psycopg2, sqlite sqlite3,
    spring springframework, guava com.google.common, guice com.google.inject, okhttp okhttp3,
    actix actix-web, argon2 argon2-cffi, pyzmq zmq, gitpython git, pyopenssl openssl
"""
DISTINCTIVE = frozenset(_DISTINCTIVE.split())
_ALL = DISTINCTIVE | frozenset(_ORDINARY.split()) | {"redis"}
_SPELLINGS = {name: set(group.split()) for group in _SAME.split(",") for name in group.split()}


def is_library(name: str) -> bool:
    return name.lower() in _ALL


def spellings(name: str) -> set[str]:
    return {name} | _SPELLINGS.get(re.sub(r"\s+", "-", name.lower()), set()) - {name.lower()}
