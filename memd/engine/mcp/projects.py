"""Which project each folder is, for moving an agent's own memory in and out."""

from memd.api import agents as api
from memd.engine.app import App
from memd.engine.serializers import absolute_path, printable
from memd.store import folders


def projects(memory: App, params: api.Projects) -> api.ProjectFolders:
    known = [root for root, folder in folders.load(memory.own.database).items() if not folder.moved_away]
    found = []
    for folder in dict.fromkeys([*(str(absolute_path(given)) for given in params.folders), *known]):
        if project := memory.projects.resolve(None, folder):
            isolated, excluded = memory.projects.isolated(project.label), not memory.projects.records(project)
            found.append(api.ProjectFolder(printable(folder), project.label, project.name, isolated, excluded))
    return api.ProjectFolders(found)
