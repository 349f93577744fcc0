def definition(name, keys="", body=None):
    return f"---\nname: {name}\ndescription: Helps.\n{keys}\n---\nBODY<{body or name}>\n"
