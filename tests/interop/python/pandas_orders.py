"""Takes keys through pandas, a CSV file and a workbook, and prints those that came through."""

import pandas as pd
from sqlalchemy import create_engine

engine = create_engine("postgresql+psycopg://")


def keys(column: pd.Series) -> list[int]:
    return [int(key) for key in column.dropna()]


def assert_rounded(column: pd.Series) -> None:
    assert len(set(keys(column))) < column.count(), "neighbouring keys should have merged"


new_orders = pd.DataFrame({"item": [f"item {n}" for n in range(101)]})
new_orders.to_sql("orders", engine, if_exists="append", index=False, method="multi")

query = "SELECT id, lag(id) OVER (ORDER BY id) AS parent_id, item FROM orders ORDER BY id"
stock = pd.read_sql(query, engine)
assert_rounded(stock["parent_id"])
assert_rounded(pd.read_sql(query, engine, dtype={"parent_id": "Int64"})["parent_id"])
orders = pd.read_sql(query, engine, dtype_backend="numpy_nullable")
parents = keys(stock["id"])[:-1]
assert keys(orders["parent_id"]) == parents

wanted = pd.DataFrame({"item": [*new_orders["item"], "never ordered"]})
assert_rounded(wanted.merge(stock, how="left")["id"])
assert keys(wanted.merge(orders, how="left")["id"]) == keys(stock["id"])

orders.to_csv("orders.csv", index=False)
assert_rounded(pd.read_csv("orders.csv")["parent_id"])
orders = pd.read_csv("orders.csv", dtype={"id": "string", "parent_id": "string"})
assert keys(orders["parent_id"]) == parents

stock.to_excel("rounded.xlsx", index=False)
assert_rounded(pd.read_excel("rounded.xlsx", dtype=object)["id"])
orders.astype({"id": "string", "parent_id": "string"}).to_excel("orders.xlsx", index=False)
orders = pd.read_excel("orders.xlsx", dtype={"id": "string", "parent_id": "string"})
assert keys(orders["parent_id"]) == parents

for order in orders.itertuples():
    print(f"{order.id}|{order.item}")
