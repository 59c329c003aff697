"""Which project each folder is, for moving an agent's own memory in and out."""

from memd.api import agents as api
from memd.api import methods
from memd.engine.handlers import Request, handles
from memd.engine.serializers import absolute_path, printable
from memd.store import folders


@handles(methods.PROJECTS)
def projects(request: Request, params: api.Projects) -> api.ProjectFolders:
    known = [root for root, folder in folders.load(request.database).items() if not folder.moved_away]
    found = []
    for folder in dict.fromkeys([*(str(absolute_path(given)) for given in params.folders), *known]):
        if project := request.app.projects.resolve(None, folder):
            isolated, excluded = request.app.projects.isolated(project.label), not request.app.projects.records(project)
            found.append(api.ProjectFolder(printable(folder), project.label, project.name, isolated, excluded))
    return api.ProjectFolders(found)
