def statuses(run):
    return {result.id: result.status.value for result in run.results}


def errors(run):
    return {result.id: result.error_type for result in run.failures}
