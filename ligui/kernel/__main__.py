from ipykernel.kernelapp import IPKernelApp

from ligui.kernel.kernel import LiguiKernel

IPKernelApp.launch_instance(kernel_class=LiguiKernel)
