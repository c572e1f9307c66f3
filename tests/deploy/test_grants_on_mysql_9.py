"""Oracle's server asks for other privileges than MariaDB in places, such as for locking reads."""

from engines.mysql_setups import OracleMySQL
from harness import Cluster
from system.test_grants import deploy, use_everything


def test_grants_suffice(tmp_path):
    with OracleMySQL(tmp_path) as server:
        cluster = Cluster(tmp_path, mysql=server)
        try:
            deploy(cluster)
            use_everything(cluster)
        finally:
            cluster.close()
