"""Which jobs a storage gets, and how they reach it."""

import json

from tests.unit.jaeger.world import World, production


def test_aliases_bring_the_rollover_jobs_unless_ilm_or_the_user_manages_them():
    aliases = {
        "options": {"es.use-aliases": True},
        "esRollover": {"readTTL": "1h30m"},
        "dependencies": {"enabled": False},
    }
    world = World(production(storage=aliases))
    assert world.names("Job") + world.names("CronJob") == [
        *("j-es-rollover-create-mapping", "j-es-index-cleaner", "j-es-lookback", "j-es-rollover")
    ]
    assert world.env("j-es-lookback", "CronJob") == {"UNIT": "seconds", "UNIT_COUNT": "5400"}
    assert world.env("j-es-index-cleaner", "CronJob") == {"ROLLOVER": "true"}
    ilm = World(production(storage={"options": {"es.use-aliases": True, "es.use-ilm": True}}))
    assert ilm.env("j-es-rollover-create-mapping", "Job") == {"ES_USE_ILM": "true"}
    assert "j-es-rollover" not in ilm.names("CronJob")
    assert World(production(collector={"options": {"es.use-aliases": True}})).names("Job") == []


def test_the_cleaner_has_the_writers_prefix_and_no_copy_of_a_secret():
    secrets = {"es": {"ES_PASSWORD": "hunter22", "ES_INDEX_PREFIX": "mine", "ES_SERVER_URLS": "http://me:pw@es:9200"}}
    world = World({"strategy": "production", "storage": {"type": "elasticsearch", "secretName": "es"}}, secrets=secrets)
    assert world.container("j-es-index-cleaner", "CronJob")["args"] == ["7", "$(ES_SERVER_URLS)"]
    assert world.env("j-es-index-cleaner", "CronJob") == {"INDEX_PREFIX": "$(ES_INDEX_PREFIX)"}
    assert not [value for value in secrets["es"].values() if value in json.dumps(world.objects)]


def test_cassandras_servers_use_the_keyspace_that_the_job_makes():
    world = World({"storage": {"type": "cassandra"}})
    assert world.env("j-cassandra-schema-job", "Job")["KEYSPACE"] == "jaeger_v1_test"
    assert "--cassandra.keyspace=jaeger_v1_test" in world.container("j")["args"]


def test_a_storage_that_a_secret_moves_is_prepared_again():
    def target(url):
        storage = {"type": "elasticsearch", "secretName": "s", "options": {"es.use-aliases": True}}
        job = World({"storage": storage}, secrets={"s": {"ES_SERVER_URLS": url}}).desired.jobs.setup_job()
        return job["metadata"]["annotations"]["daytwo.io/target"]

    assert target("http://me:old@a") == target("http://me:new@a") != target("http://b")


def test_the_cleaner_gets_the_writers_certificates_and_never_starts_on_new_indices_unasked():
    own = {"volumes": [{"name": "ca", "secret": {}}], "volumeMounts": [{"name": "ca", "mountPath": "/ca"}]}
    world = World(production(collector={**own, "options": {"es.tls.ca": "/ca/ca.crt"}}))
    assert world.container("j-es-index-cleaner", "CronJob")["volumeMounts"][0]["mountPath"] == "/ca"
    prefixed = World(production(collector={"options": {"es.index-prefix": "mine"}}))
    assert prefixed.names("CronJob") == ["j-spark-dependencies"]
    assert "no index cleaner runs" in prefixed.warnings[0]
