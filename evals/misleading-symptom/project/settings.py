DEFAULTS = {"tax_rate": 0.2, "currency": "EUR"}
OVERRIDES = {"charity": {"tax_rate": 0}}


def settings_for(customer):
    settings = DEFAULTS
    settings.update(OVERRIDES.get(customer, {}))
    return settings
