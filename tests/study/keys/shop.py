"""A small shop, as CSV files, and the joins in a catalog's JSON."""


def table(header, rows):
    return "".join(
        ",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in ([header], *rows)
    )


def write_shop(write, folder="shop"):
    """Two of the hundred orders name no customer that exists."""
    towns = ("Bern", "Graz", "Lyon")
    write(f"{folder}/customers.csv", table("id,town", ((n, towns[n % 3]) for n in range(1, 31))))
    write(f"{folder}/products.csv", table("product_id,price", ((n, n * 1.5) for n in range(1, 21))))
    orders = ((n, 900 + n if n > 98 else 1 + n % 30, 1 + n % 4) for n in range(1, 101))
    write(f"{folder}/orders.csv", table("order_id,customer_id,quantity", orders))
    lines = ((n, line, 1 + (n + line // 3) % 20, 0.5) for n in range(1, 101) for line in (1, 2, 3))
    write(f"{folder}/order_lines.csv", table("order_id,line_no,product_id,discount", lines))


def joins_in(catalog):
    names = {each["id"]: each["name"] for each in catalog["datasets"]}

    def side(end):
        return f"{names[end['dataset']]}.{'+'.join(end['fields'])}"

    return {f"{side(each['from'])} > {side(each['to'])}": each for each in catalog["relationships"]}


def keys_in(catalog):
    return {each["name"]: each["primary_key"] for each in catalog["datasets"]}
