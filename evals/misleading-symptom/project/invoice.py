from settings import settings_for


def total(customer, net):
    settings = settings_for(customer)
    return round(net * (1 + settings["tax_rate"]), 2)
